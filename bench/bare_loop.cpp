// The least that a Verilator testbench can do: set the inputs, clock, and look at the outputs.
// It reads rows of 32-bit words, one for each input, and prints the seconds that they took.
#include <chrono>
#include <cstdio>
#include <vector>
#include "Vtop.h"
#include "ports.h"

int main() {
  std::vector<uint32_t> words;
  for (uint32_t word; fread(&word, sizeof word, 1, stdin);) words.push_back(word);
  Vtop top;
  uint64_t seen = 0;
  auto start = std::chrono::steady_clock::now();
  for (auto word = words.begin(); word != words.end();) {
#define DRIVE(index, port, bits) top.port = *word++;
#define SAMPLE(index, port, bits) seen += top.port;
    INPUTS(DRIVE)
    top.clk = 0, top.eval();
    OUTPUTS(SAMPLE)
    top.clk = 1, top.eval();
  }
  std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  printf("%f %lu\n", taken.count(), seen);
}

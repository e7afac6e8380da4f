// Plays columns through a model: `run` on one clock, or `play` on several.
// ports.h lists the design's ports, in the order of the columns. model.h has `Top`, and how to
// `get` and `set` its ports and to step it.
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include "ports.h"
#include "model.h"

// A column's element has the smallest numpy type that holds the port.
template <int Bits>
using Word = std::conditional_t<Bits <= 8, uint8_t,
             std::conditional_t<Bits <= 16, uint16_t, std::conditional_t<Bits <= 32, uint32_t, uint64_t>>>;
#define AT(column, bits, row) ((Word<bits> *)column)[row]

extern "C" Top *create() {
  auto *top = new Top;
#define START(index, port, bits, level) set(top->port, level);
  INITIAL_LEVELS(START)
  settle(top);
  return top;
}

extern "C" void destroy(Top *top) { delete top; }

#ifndef CLOCKS
// An input has a column in `pins` (by clock), in `beats` (by beat), or neither.
// `valid` comes as the source's wish and leaves as what it did. False if the logic oscillates.
extern "C" __attribute__((flatten)) bool run(Top *__restrict top, size_t clocks, uint8_t **pins,
                                             size_t count, uint8_t **beats, uint8_t *valid,
                                             uint8_t **outputs) {
  size_t sent = 0;
  bool held = false;
  for (size_t clock = 0; clock < clocks; clock++) {
    bool offered = valid && (valid[clock] = (held || valid[clock]) && sent < count);
    uint64_t inverse = offered - uint64_t(1);
#define DRIVE(index, port, bits)                                 \
  if (pins[index]) set(top->port, AT(pins[index], bits, clock)); \
  else if (beats[index])                                         \
    set(top->port, (sent < count ? AT(beats[index], bits, sent) : 0) ^ inverse >> (64 - bits));
    INPUTS(DRIVE)
    LOWER(CLOCK, true)
    if (!before_edge(top)) return false;
#define SAMPLE(index, port, bits) AT(outputs[index], bits, clock) = get(top->port);
    OUTPUTS(SAMPLE)
    held = offered && !READY;
    sent += offered && !held;
    set(top->CLOCK, 1);
    if (!after_edge(top)) return false;
  }
  return true;
}
#else
extern "C" void hold(Top *top, size_t input, uint64_t level) {
#define HOLD(index, port, bits) if (input == index) set(top->port, level);
  INPUTS(HOLD)
}

// Each of `edges` has a bit for every clock that rises then. A port's column, if it has one, moves
// on at the clock in `input_clocks` or `output_clocks`; so do the pointers, for the next call.
// Returns how many edges were played, which is fewer once a `watched` output differs from `seen`.
extern "C" __attribute__((flatten)) size_t play(Top *__restrict top, size_t count, const uint8_t *edges,
                                                uint8_t **inputs, const uint8_t *input_clocks,
                                                uint8_t **outputs, const uint8_t *output_clocks,
                                                const uint8_t *watched, uint32_t *seen) {
  size_t played = 0;
  for (bool changed = false; played < count && !changed; played++) {
    uint8_t rising = edges[played];
#define DRIVE(index, port, bits)                \
  if (input_clocks[index] & rising) {           \
    set(top->port, AT(inputs[index], bits, 0)); \
    inputs[index] += sizeof(Word<bits>);        \
  }
    INPUTS(DRIVE)
#define PREPARE(index, port) LOWER(port, rising >> index & 1)
    CLOCKS(PREPARE)
    before_edge(top);
#define SAMPLE(index, port, bits)                      \
  if (output_clocks[index] & rising) {                 \
    AT(outputs[index], bits, 0) = get(top->port);      \
    outputs[index] += sizeof(Word<bits>);              \
  }                                                    \
  if (watched[index] && seen[index] != get(top->port)) \
    seen[index] = get(top->port), changed = true;
    OUTPUTS(SAMPLE)
#define RAISE(index, port) set(top->port, rising >> index & 1);
    CLOCKS(RAISE)
    after_edge(top);
  }
  return played;
}
#endif

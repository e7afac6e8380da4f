// Plays columns through a CXXRTL model: `run` on one clock, or `play` on several.
// ports.h lists the design's ports, in the order of the columns.
#include <cstring>
#include "design.cc"
#include "ports.h"

using namespace cxxrtl;

// A column's element has the smallest numpy type that holds the port.
template <size_t Bits> constexpr size_t stride = Bits <= 8 ? 1 : Bits <= 16 ? 2 : (Bits + 31) / 32 * 4;

template <size_t Bits> static void load(value<Bits> &port, const uint8_t *column, size_t row) {
  port = {};
  memcpy(port.data, column + row * stride<Bits>, stride<Bits>);
}
template <size_t Bits> static const value<Bits> &now(const value<Bits> &port) { return port; }
template <size_t Bits> static const value<Bits> &now(const wire<Bits> &port) { return port.curr; }
template <size_t Bits> static void store(const value<Bits> &port, uint8_t *column, size_t row) {
  memcpy(column + row * stride<Bits>, port.data, stride<Bits>);
}

// As CXXRTL's `step`, which would never return from a loop of logic that oscillates.
__attribute__((noinline)) static bool settle(Top *top) {
  for (int delta = 0; delta < 1000; delta++) {
    top->eval();
    if (!top->commit()) return true;
  }
  return false;
}

extern "C" Top *create() {
  auto *top = new Top;
  INITIAL_LEVELS
  settle(top);
  return top;
}

extern "C" void destroy(Top *top) { delete top; }

#ifndef CLOCKS
// An input has a column in `pins` (by clock), in `beats` (by beat), or neither.
// `valid` comes as the source's wish and leaves as what it did. False if the logic oscillates.
extern "C" __attribute__((flatten)) bool run(Top *__restrict top, size_t clocks, const uint8_t **pins,
                                             size_t count, const uint8_t **beats, uint8_t *valid,
                                             uint8_t **outputs) {
  size_t sent = 0;
  bool held = false;
  for (size_t clock = 0; clock < clocks; clock++) {
    bool offered = valid && (valid[clock] = (held || valid[clock]) && sent < count);
#define DRIVE(index, port)                               \
  if (pins[index]) load(top->port, pins[index], clock);  \
  else if (beats[index]) {                               \
    if (sent < count) load(top->port, beats[index], sent); \
    else top->port = {};                                 \
    if (!offered) top->port = top->port.bit_not();       \
  }
    INPUTS(DRIVE)
    // Where logic settles in one pass, one evaluation gives both the outputs before the edge and
    // the state after it. That is twice as fast as stepping through both halves of the clock.
    top->p_clk.set(SETTLES_AT_ONCE);
#if SETTLES_AT_ONCE
    top->prev_p_clk.set(false);
    top->eval();
#else
    if (!settle(top)) return false;
#endif
#define SAMPLE(index, port) store(now(top->port), outputs[index], clock);
    OUTPUTS(SAMPLE)
    held = offered && !READY;
    sent += offered && !held;
    top->p_clk.set(true);
    if (SETTLES_AT_ONCE) top->commit();
    else if (!settle(top)) return false;
  }
  return true;
}
#else
template <size_t Bits> static constexpr size_t stride_of(const value<Bits> &) { return stride<Bits>; }

extern "C" void hold(Top *top, size_t input, const uint8_t *level) {
#define HOLD(index, port) if (input == index) load(top->port, level, 0);
  INPUTS(HOLD)
}

// Each of `edges` has a bit for every clock that rises then. A port's column, if it has one, moves
// on at the clock in `input_clocks` or `output_clocks`; so do the pointers, for the next call.
// Returns how many edges were played, which is fewer once a `watched` output differs from `seen`.
extern "C" __attribute__((flatten)) size_t play(Top *__restrict top, size_t count, const uint8_t *edges,
                                                const uint8_t **inputs, const uint8_t *input_clocks,
                                                uint8_t **outputs, const uint8_t *output_clocks,
                                                const uint8_t *watched, uint32_t *seen) {
  size_t played = 0;
  for (bool changed = false; played < count && !changed; played++) {
    uint8_t rising = edges[played];
#define DRIVE(index, port)                   \
  if (input_clocks[index] & rising) {        \
    load(top->port, inputs[index], 0);       \
    inputs[index] += stride_of(top->port);   \
  }
    INPUTS(DRIVE)
#define LOWER(index, port) top->port.set(false), top->prev_##port.set(false);
#define RAISE(index, port) top->port.set(bool(rising >> index & 1));
    CLOCKS(LOWER)
    if (SETTLES_AT_ONCE) {
      CLOCKS(RAISE)
      top->eval();
    } else top->step();
#define SAMPLE(index, port)                                       \
  if (output_clocks[index] & rising) {                            \
    store(now(top->port), outputs[index], 0);                     \
    outputs[index] += stride_of(now(top->port));                  \
  }                                                               \
  if (watched[index] && seen[index] != now(top->port).data[0])    \
    seen[index] = now(top->port).data[0], changed = true;
    OUTPUTS(SAMPLE)
    CLOCKS(RAISE)
    if (SETTLES_AT_ONCE) top->commit();
    else top->step();
  }
  return played;
}
#endif

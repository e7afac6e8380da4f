// A CXXRTL model, for driver.cpp.
#include <cxxrtl/cxxrtl.h>

#if SETTLES_AT_ONCE
// Then nothing asks whether a register changed, and that test is half of all the work.
// The design finds these two before the library's own.
namespace cxxrtl_design {
template <size_t Bits> struct wire : cxxrtl::wire<Bits> {
  using cxxrtl::wire<Bits>::wire;
  template <class Observer> bool commit(Observer &) { return this->curr = this->next, false; }
};
template <size_t Bits> struct memory : cxxrtl::memory<Bits> {
  using cxxrtl::memory<Bits>::memory;
  void update(size_t at, const cxxrtl::value<Bits> &word, const cxxrtl::value<Bits> &mask, int rank = 0) {
    auto &queue = this->write_queue;
    if (mask.is_zero()) return;
    if (queue.empty()) queue.push_back({at, word, mask, rank});
    else cxxrtl::memory<Bits>::update(at, word, mask, rank);
  }
};
}
#endif
#include "design.cc"

using Top = cxxrtl_design::p_top;

template <class Port> static uint64_t get(const Port &port) { return port.template get<uint64_t>(); }
template <class Port> static void set(Port &port, uint64_t level) { port.template set<uint64_t>(level); }

// As CXXRTL's `step`, which would never return from a loop of logic that oscillates.
__attribute__((noinline)) static bool settle(Top *top) {
  for (int delta = 0; delta < 1000; delta++) {
    top->eval();
    if (!top->commit()) return true;
  }
  return false;
}

#if SETTLES_AT_ONCE
// One evaluation gives both the outputs before the edge and the state after it.
#define LOWER(port, rises) LOWER_BOTH(port, rises)
#define LOWER_BOTH(port, rises) set(top->port, rises), set(top->prev_##port, 0);
static bool before_edge(Top *top) { return top->eval(), true; }
static bool after_edge(Top *top) { return top->commit(), true; }
#else
#define LOWER(port, rises) set(top->port, 0);
static bool before_edge(Top *top) { return settle(top); }
static bool after_edge(Top *top) { return settle(top); }
#endif

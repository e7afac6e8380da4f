// A model from Verilator, for driver.cpp.
#include "Vtop.h"

// Each circuit has a context of its own, so that several can run at once.
struct Context {
  VerilatedContext context;
  Context() { context.threads(1); }
};
struct Top : Context, Vtop {
  Top() : Vtop(&context) {}
};

template <class Port> static uint64_t get(const Port &port) { return port; }
template <class Port> static void set(Port &port, uint64_t level) { port = level; }

#define LOWER(port, rises) top->port = 0;
static bool settle(Top *top) { return top->eval(), true; }
static bool before_edge(Top *top) { return settle(top); }
static bool after_edge(Top *top) { return settle(top); }

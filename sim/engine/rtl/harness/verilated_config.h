// Included ahead of every file of a Verilated model.
#pragma once

#include <cstdio>

// stdout carries mxtc's result, so the model's messages go to stderr.
#define VL_PRINTF(...) std::fprintf(stderr, __VA_ARGS__)
#define VL_USER_FATAL
#define VL_USER_FINISH
#define VL_USER_STOP

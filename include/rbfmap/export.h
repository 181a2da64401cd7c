#pragma once

/** Marks what librbfmap.so exports; everything else is hidden. */
#define RBFMAP_API __attribute__((visibility("default")))

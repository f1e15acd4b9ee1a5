/* Loading several inputs at once. Their blocks, messages and errors keep their order. */
#ifndef CP_LOAD_SIDE_BY_SIDE_H
#define CP_LOAD_SIDE_BY_SIDE_H

#include "load/blocks.h"

/* Calls `load` for each number below `count`, and stops at the first failure. */
cp_status cp_load_side_by_side(cp_arena *arena, int count,
                               cp_status (*load)(int number, cp_load_gate gate, void *context),
                               void *context);

#endif

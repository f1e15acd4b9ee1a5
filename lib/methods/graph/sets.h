/* Disjoint sets. parent[] starts as 0, 1, 2, ...; a set is named after its lowest item. */
#ifndef CP_GRAPH_SETS_H
#define CP_GRAPH_SETS_H

#include "base/arena.h"

CP_INLINE int32_t *cp_identity(cp_arena *arena, int64_t count)
{
    int32_t *item = CP_RAW(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++)
        item[i] = i;
    return item;
}

CP_INLINE int32_t cp_set_of(int32_t *parent, int32_t item)
{
    while (parent[item] != item) {
        parent[item] = parent[parent[item]];
        item = parent[item];
    }
    return item;
}

CP_INLINE void cp_sets_join(int32_t *parent, int32_t a, int32_t b)
{
    a = cp_set_of(parent, a);
    b = cp_set_of(parent, b);
    parent[CP_MAX(a, b)] = CP_MIN(a, b);
}

#endif

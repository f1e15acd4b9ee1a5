/* The few things asked of the compiler beyond C11. */
#ifndef CP_BASE_COMPILER_H
#define CP_BASE_COMPILER_H

#define CP_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Marks a static function that holds a hot loop. It is built once for each level of vector
 * instructions, and the loader picks the best that the CPU has. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define CP_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#define CP_HAS_AVX512 __builtin_cpu_supports("x86-64-v4")
#define CP_CHOOSES_INSTRUCTIONS 1
#else
#define CP_VECTORISED
#define CP_HAS_AVX512 0
#define CP_CHOOSES_INSTRUCTIONS 0
#endif

/* For helpers of such loops, so that they take the caller's instruction set. */
#define CP_INLINE static inline __attribute__((always_inline))

#define CP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define CP_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

#endif

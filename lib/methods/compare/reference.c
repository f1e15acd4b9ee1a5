#include "compare/reference.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char *const control_words[] = {
    "control", "controls",  "ctrl",   "ctl",      "con",    "wt",           "wildtype", "wild",
    "healthy", "hc",        "normal", "baseline", "unstim", "unstimulated", "vehicle",  "veh",
    "dmso",    "pbs",       "mock",   "sham",     "pre",    "placebo",      "before",   "none",
    "no",      "untreated", "false",  "negative", "saline", "uninfected",   "naive",    NULL};
static const char *const label_words[] = {
    "id",    "donor",     "patient", "subject", "individual", "mouse", "animal",    "sample",
    "batch", "run",       "pool",    "lane",    "plate",      "site",  "replicate", "rep",
    "group", "condition", "cluster", "number",  "no",         NULL};

/* The share of the name's words that are listed. A word is a run of letters. */
static double share_listed(const char *name, const char *const *list)
{
    double words = 0, listed = 0;
    for (size_t length; *name; name += CP_MAX(length, 1)) {
        for (length = 0; isalpha((unsigned char)name[length]);)
            length++;
        words += length > 0;
        for (const char *const *word = list; *word; word++)
            listed += strlen(*word) == length && strncasecmp(name, *word, length) == 0;
    }
    return words > 0 ? listed / words : 0;
}

int32_t cp_guess_reference(cp_arena *arena, const cp_labels *conditions)
{
    double *share = CP_NEW(arena, double, conditions->levels);
    for (int32_t c = 0; c < conditions->levels; c++)
        share[c] = share_listed(conditions->name[c], control_words);
    int32_t best = -1;
    for (int64_t i = 0; i < conditions->count; i++) {
        const int32_t c = conditions->code[i];
        best = c >= 0 && (best < 0 || share[c] > share[best]) ? c : best;
    }
    return best;
}

bool cp_names_labels(const char *column)
{
    return share_listed(column, label_words) > 0.5;
}

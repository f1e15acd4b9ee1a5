/* The stages that made a block, with their settings. */
#ifndef CP_PLOT_HISTORY_H
#define CP_PLOT_HISTORY_H

#include "stream/values.h"

/* Each step is a stage's name, then the words of its settings. */
typedef struct {
    cp_words *step;
    int64_t count;
} cp_plot_history;

cp_status cp_read_history(cp_block *block, cp_plot_history *out);
/* The last run of a stage, or NULL. */
const cp_words *cp_last_step(const cp_plot_history *history, const char *stage);
/* The value of an option such as "--by"; "" if it is a flag; `absent` if it, or the step, is. */
const char *cp_step_setting(const cp_words *step, const char *option, const char *absent);

#endif

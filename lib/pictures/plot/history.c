#include "plot/history.h"

#include <glib.h>
#include <string.h>

cp_status cp_read_history(cp_block *block, cp_plot_history *out)
{
    const cp_frame *frame = cp_block_find(block, CP_UNS_HISTORY);
    const char **line;
    *out = (cp_plot_history){0};
    if (!frame)
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_UNS_HISTORY, &line));
    out->step = CP_NEW(block->scratch, cp_words, frame->rows);
    for (int64_t i = 0; i < frame->rows; i++) {
        char **word;
        if (!g_shell_parse_argv(line[i], NULL, &word, NULL))
            continue;
        for (int w = 0; word[w]; w++)
            cp_words_add(block->scratch, &out->step[out->count], CP_NAME(block, "%s", word[w]));
        out->count++;
        g_strfreev(word);
    }
    return CP_OK;
}

const cp_words *cp_last_step(const cp_plot_history *history, const char *stage)
{
    for (int64_t i = history->count - 1; i >= 0; i--)
        if (!strcmp(history->step[i].item[0], stage))
            return &history->step[i];
    return NULL;
}

const char *cp_step_setting(const cp_words *step, const char *option, const char *absent)
{
    const int64_t at = step ? cp_words_find(step, option) : -1;
    if (at < 0)
        return absent;
    return at + 1 < step->count && !cp_starts_with(step->item[at + 1], "--") ? step->item[at + 1]
                                                                             : "";
}

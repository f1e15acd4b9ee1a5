/* What each stage did, in the words of a paper's methods section. */
#ifndef CP_REPORT_METHOD_TEXT_H
#define CP_REPORT_METHOD_TEXT_H

/* In the order of a usual analysis. */
typedef enum {
    CP_ANY_TOPIC,
    CP_CLEANING_TOPIC,
    CP_CLUSTERING_TOPIC,
    CP_TESTING_TOPIC
} cp_method_topic;

typedef struct {
    const char *stage; /* NULL ends the list */
    cp_method_topic topic;
    /* Conditions between spaces, which must all hold: OPTION is set; OPTION=VALUE; a pattern of
     * frames, which has a slash, matches one with rows; "batches", that there are several;
     * "mito", that qc limited the mitochondrial share. A leading ! turns one round. */
    const char *when;
    /* {OPTION} stands for its value, and [KEY] for the number of a reference. */
    const char *text;
    const char *again; /* said in place of a sentence that has been said; NULL for nothing */
} cp_method_sentence;

extern const cp_method_sentence cp_method_sentences[];

const char *cp_method_reference(const char *key);

#endif

/* Setting up the process: threads, memory and signals. */
#ifndef CP_PROGRAM_PROCESS_H
#define CP_PROGRAM_PROCESS_H

/* Has signals, exhausted memory and any exit remove unfinished output. */
void cp_process_start(void);
/* With 0, OMP_NUM_THREADS if it is set, else the CPUs that the affinity and cgroup allow. */
void cp_process_threads(int threads);
/* If `file` is a pipe, ends the process soon after its reader has gone. SIGPIPE alone would come
 * with the next write, which may be minutes of work away. */
void cp_process_follow_reader(int file);

#endif

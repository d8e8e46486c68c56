#include <pthread.h>

void named(void), reset(void);
extern int target, *exported;
int *defined_elsewhere = &target;
static void *kept;

void keep(void *pointer) { kept = pointer; }
void *give_back(void) { return kept; }
void set_exported(void) { exported = &target; }
void call_by_name(void) { named(); }
void call_reset(void) { reset(); }
void start_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
}
void call_with_kept(void (*callback)(void *)) { callback(kept); }

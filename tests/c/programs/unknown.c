// Unknown code may keep, change, return and call whatever it can reach.
#include "alias.h"

void keep(void *);
void *give_back(void);
void set_exported(void);
void call_with_kept(void (*)(void *));
void call_by_name(void), call_reset(void);
void start_thread(void *(*)(void *));
extern int *defined_elsewhere;

int target, *exported;
static int hidden, *private = &hidden;

static void callback(void *argument) { MAY_ALIAS(argument, give_back()); }

static int *set_by_name, *raced;
static volatile int turn;
void named(void) { set_by_name = &hidden; }
void pong(int count);
void ping(int count) { if (count) pong(count - 1); }
void pong(int count) { if (count) ping(count - 1); }

static int *current;
static void set_current(int *to) { current = to; }
void reset(void) { set_current(&target); }
int *same(int *pointer) { return pointer; }

static void *race(void *unused) {
    while (turn != 1) {}
    raced = &target;
    turn = 2;
    return 0;
}

int main(void) {
    int kept, untouched;
    keep(&kept);
    //? unresolved external
    MAY_ALIAS(give_back(), &kept);
    NO_ALIAS(give_back(), &untouched);
    set_exported();
    MAY_ALIAS(exported, &target);
    MAY_ALIAS(defined_elsewhere, &target);
    NO_ALIAS(private, exported);
    call_with_kept(callback);
    //? reachable callback, named, ping, pong
    call_by_name();
    MAY_ALIAS(set_by_name, &hidden);
    reset();
    current = &untouched;
    call_reset();
    MAY_ALIAS(current, &target);
    MUST_ALIAS(same(&untouched), &untouched);

    start_thread(race);
    raced = &hidden;
    for (turn = 1; turn != 2;) {}
    MAY_ALIAS(raced, &target);
}

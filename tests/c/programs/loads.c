// A load has the value of an earlier access, unless a store in between may alias it.
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct node { struct node *next; int left, right; };
int global, other;
volatile int port;
void unseen(void);

int plain(int *p, int *q) {
    *p = 1;
    *q = 2;
    return *p; //! blocked by `*q = 2`
}

int restricted(int *restrict p, int *q) {
    *p = 1;
    *q = 3;
    unseen();
    return *p; //! forwarded
}

int based_on_restrict(int *restrict p, int n) {
    int *q = p + n;
    *p = 1;
    *q = 4;
    return *p; //! blocked by `*q = 4`
}

int through_memory(int *restrict p, int **cell, int **again) {
    *cell = p;
    *p = 1;
    **again = 5;
    return *p; //! blocked by `**again = 5`
}

int members(struct node *node) {
    node->left = 1;
    node->right = 2;
    return node->left; //! forwarded
}

int twice(struct node *node) {
    int first = node->next->left; //! unlisted
    return first +
           node->next->left; //! forwarded
}

int branches(int *p, int flag) {
    if (flag) *p = 1; else *p = 2;
    return *p; //! forwarded
}

int one_branch(int *p, int flag) {
    if (flag) *p = 1;
    return *p; //! unlisted
}

int elements(int *p, int i, int j) {
    p[i] = 1;
    return p[j]; //! unlisted
}

int same_element(int *restrict a, int *restrict b, int i) {
    a[i] = 1;
    b[i] = 2;
    int sum = a[i];    //! forwarded
    sum += a[(char)i]; //! unlisted
    for (a[i] = 3; i; i--)
        sum += a[i]; //! unlisted
    return sum;
}

int moving(int *p, int n) {
    int sum = 0;
    for (*p = 1; n--; p++)
        sum += *p; //! unlisted
    return sum;
}

int device(void) {
    port = 1;
    return port; //! unlisted
}

static void set_other(void) { other = 6; }

int calls(void) {
    global = other = 1;
    set_other();
    int sum = global; //! forwarded
    sum += other;     //! blocked by `other = 6`
    unseen();
    return sum + global; //! blocked
}

int parts(void) {
    union { long whole; int halves[2]; } value;
    int cleared = 1, kept = 2;
    value.whole = 1;
    value.halves[1] = 7;
    memset(&cleared, 0, 1);
    long sum = value.whole; //! blocked by `halves[1] = 7`
    sum += cleared;         //! blocked by `memset(`
    return sum + kept;
}

int sets_errno(const char *text) {
    errno = 0;
    int before = errno; //! forwarded
    strtol(text, 0, 10);
    return before + errno; //! blocked by `strtol(`
}

int sets_variable(int count, char **arguments) {
    optind = 1;
    getopt(count, arguments, "a");
    return optind; //! blocked by `getopt(`
}

int reuses_buffer(time_t *first, time_t *second) {
    struct tm *parts = localtime(first);
    int year = parts->tm_year;
    localtime(second);
    return year - parts->tm_year; //! blocked by `localtime(second)`
}

static void say(const char *format, ...) {
    va_list rest;
    va_start(rest, format);
    vprintf(format, rest);
    va_end(rest);
}

int formats(const char *format) {
    int count = 0;
    printf("%p, 100%%n, %fn", &count, 1.0);
    int sum = count; //! forwarded
    printf("%%%1$ln", &count);
    sum += count; //! blocked by `%1$ln`
    fprintf(stderr, format, &count);
    sum += count; //! blocked by `fprintf(`
    say("%n", &count);
    return sum + count; //! blocked by `vprintf(`
}

int streams(void) {
    char memory[8], buffer[BUFSIZ], *text;
    size_t size;
    int apart[2];
    FILE *fixed = fmemopen(memory, sizeof memory, "w"), *growing = open_memstream(&text, &size);
    setvbuf(fixed, buffer, _IOFBF, sizeof buffer);
    *memory = *buffer = *apart = size = 0;
    fputs("a", fixed);
    fputs("b", growing);
    fflush(0);
    int sum = *memory; //! blocked by `fmemopen(`
    sum += *buffer;    //! blocked by `setvbuf(`
    sum += size;       //! blocked by `open_memstream(`
    return sum + *apart; //! forwarded
}

int numbers(void) {
    *(int *)0x1000 = 1;
    *(int *)0x2000 = 2;
    int first = *(int *)0x1000; //! forwarded
    return first + *(int *)0x3000; //! unlisted
}
//? unresolved external

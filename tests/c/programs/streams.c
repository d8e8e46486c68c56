// Streams and formats write to memory that an earlier call has named.
#include "alias.h"

int x;

int main(void) {
    char *text, *word;
    size_t size;
    FILE *growing = open_memstream(&text, &size);
    fflush(growing);
    char *first = text;
    text = 0;
    fflush(growing);
    MAY_ALIAS(text, first);

    int *sent = &x, *memory[2] = {0};
    FILE *fixed = fmemopen(memory, sizeof memory, "w");
    fwrite(&sent, sizeof sent, 1, fixed);
    fclose(fixed);
    MAY_ALIAS(memory[0], &x);

    sscanf("word", "%ms", &word);
    MAY_ALIAS(word, word);
}

// A program to analyse: only the order of its statements keeps `left` and `right` apart.
static void swap(int **a, int **b) {
    int *first = *a;
    *a = *b;
    *b = first;
}

int main(void) {
    int x = 1, y = 2;
    int *left = &x, *right = &y;
    swap(&left, &right);
    return *left - *right;
}

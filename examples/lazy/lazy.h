/*
 * A small lazy language with a copying collector, to show libevscope-runtime at work.
 * docs/runtime.md walks through it.
 */
#ifndef LAZY_H
#define LAZY_H

#include <evscope/runtime.h>

#define MAX_ARITY 8
#define MAX_NAME 32
#define MAIN_THREAD 1

/* Everything in the heap is one of these. */
struct object {
    enum {
        NUMBER,
        NIL,
        CONS,        /* head, tail */
        BINDING,     /* a variable's value, the older bindings */
        THUNK,       /* the bindings of `code` */
        BLACK_HOLE,  /* a thunk under evaluation */
        INDIRECTION, /* an evaluated thunk's value */
        MOVED,       /* its copy, during a collection */
    } kind;
    union {
        int64_t number;
        const struct code *code;
    };
    struct object *first, *second;
};

struct code {
    enum {
        CONSTANT,
        VARIABLE,
        OPERATOR, /* left, right */
        IF,       /* test, then, else */
        PAIR,     /* head, tail */
        CASE,     /* list, if it is empty, if it is not */
        CALL,     /* arguments */
    } form;
    struct object constant;
    size_t depth; /* of a variable among the bindings */
    char symbol;  /* of an operator */
    struct function *callee, *owner;
    struct code *parts[MAX_ARITY];
    size_t part_count;
    struct code *older; /* in the list of all code */
};

struct function {
    char name[MAX_NAME], thunk_name[MAX_NAME + 8], kinds[MAX_ARITY + 1];
    struct code *body;
    /* One row of the ticky report for the function, and one for all the thunks that it makes. */
    struct evs_ticky_closure counter, thunk_counter;
    struct function *older;
};

struct program {
    struct function *functions;
    struct code *codes;
    struct code *start; /* the call of main */
};

/* What to do with a value. `code` is NULL when it is to update the thunk in `held`. */
struct frame {
    const struct code *code;
    struct object *bindings, *held;
};

struct machine {
    struct evs_cap *cap;
    /* It evaluates `code` under `bindings`, or if there is no code returns `value`. */
    const struct code *code;
    struct object *bindings, *value;
    struct frame *stack;
    size_t depth, stack_capacity;
    /* The heap runs from `space` to `limit`. Objects from `fresh` on are not yet reported. */
    struct object *space, *fresh, *next, *limit;
    size_t nursery_objects;
};

/* main.c */
_Noreturn void die(const char *what, const char *detail);
void *checked(void *memory);

/* syntax.c */
void parse(struct program *program, const char *text);
void free_program(struct program *program);

/* heap.c */
void make_heap(struct machine *machine, size_t nursery_bytes);
/* Collects unless `objects` more will fit; no other call moves anything. */
void check_heap(struct machine *machine, size_t objects);
struct object *allocate(struct machine *machine, struct object object);
void collect(struct machine *machine);
bool in_heap(const struct machine *machine, const struct object *object);

/* machine.c: evaluates `start`, and prints it. */
void run(struct machine *machine, const struct code *start);

#endif

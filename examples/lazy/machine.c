/* Call by need, with an explicit stack so that the collector can find every root. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lazy.h"

#define MAX_DEPTH (1U << 24)

static void push(struct machine *machine, struct frame frame)
{
    EVS_TICK(machine->cap, STK_CHK_ctr);
    if (machine->depth == MAX_DEPTH)
        die("stack overflow", "");
    if (machine->depth == machine->stack_capacity) {
        machine->stack_capacity = 2 * machine->depth + 64;
        machine->stack = checked(realloc(machine->stack, machine->stack_capacity * sizeof frame));
    }
    machine->stack[machine->depth++] = frame;
}

static struct object *allocate_for(struct machine *machine, const struct code *code,
                                   struct object object)
{
    EVS_TICK_ALLOCS(machine->cap, &code->owner->counter, sizeof object);
    return allocate(machine, object);
}

static struct object *bind(struct machine *machine, const struct code *code, struct object *value,
                           struct object *older)
{
    return allocate_for(machine, code,
                        (struct object){.kind = BINDING, .first = value, .second = older});
}

/* The object that stands for `code`, without evaluating anything. */
static struct object *delay(struct machine *machine, struct code *code)
{
    if (code->form == CONSTANT)
        return &code->constant;
    if (code->form == VARIABLE) {
        struct object *binding = machine->bindings;
        for (size_t i = 0; i < code->depth; i++)
            binding = binding->second;
        return binding->first;
    }
    EVS_TICK(machine->cap, ALLOC_UP_THK_ctr);
    EVS_TICK_ALLOCD(machine->cap, &code->owner->thunk_counter, sizeof(struct object));
    return allocate_for(machine, code,
                        (struct object){.kind = THUNK, .code = code, .first = machine->bindings});
}

static void jump(struct machine *machine, const struct code *code, struct object *bindings)
{
    machine->code = code;
    machine->bindings = bindings;
    machine->value = NULL;
}

static void give(struct machine *machine, struct object *value)
{
    jump(machine, NULL, NULL);
    machine->value = value;
}

static size_t fields_of(const struct object *value)
{
    return value->kind == CONS ? 2 : value->kind == NUMBER ? 1 : 0;
}

static void give_new(struct machine *machine, const struct code *code, struct object value)
{
    EVS_TICK(machine->cap, ALLOC_CON_ctr);
    EVS_TICK_RETURN(machine->cap, RET_NEW, fields_of(&value));
    give(machine, allocate_for(machine, code, value));
}

static void enter(struct machine *machine, struct object *object)
{
    if (object->kind == INDIRECTION) {
        EVS_TICK(machine->cap, ENT_DYN_IND_ctr);
        object = object->first;
    }
    if (object->kind == BLACK_HOLE)
        die("<<loop>>", "");
    if (object->kind == THUNK) {
        EVS_TICK(machine->cap, ENT_DYN_THK_MANY_ctr);
        EVS_TICK(machine->cap, UPDF_PUSHED_ctr);
        EVS_TICK_ENTRY(machine->cap, &object->code->owner->thunk_counter);
        push(machine, (struct frame){.held = object});
        jump(machine, object->code, object->first);
        *object = (struct object){.kind = BLACK_HOLE};
        return;
    }
    EVS_TICK_BY(machine->cap, ENT_DYN_CON_ctr, in_heap(machine, object));
    EVS_TICK_BY(machine->cap, ENT_STATIC_CON_ctr, !in_heap(machine, object));
    EVS_TICK_RETURN(machine->cap, RET_OLD, fields_of(object));
    give(machine, object);
}

static void call(struct machine *machine, const struct code *code)
{
    struct object *arguments = NULL;
    for (size_t i = 0; i < code->part_count; i++)
        arguments = bind(machine, code, delay(machine, code->parts[i]), arguments);
    EVS_TICK(machine->cap, KNOWN_CALL_ctr);
    EVS_TICK(machine->cap, ENT_STATIC_FUN_DIRECT_ctr);
    EVS_TICK_ENTRY(machine->cap, &code->callee->counter);
    jump(machine, code->callee->body, arguments);
}

static void evaluate(struct machine *machine, const struct code *code)
{
    if (code->form == CONSTANT || code->form == VARIABLE) {
        enter(machine, delay(machine, (struct code *)code));
    } else if (code->form == CALL) {
        call(machine, code);
    } else if (code->form == PAIR) {
        struct object *head = delay(machine, code->parts[0]);
        struct object *tail = delay(machine, code->parts[1]);
        give_new(machine, code, (struct object){.kind = CONS, .first = head, .second = tail});
    } else { /* the other forms need the value of their first part */
        push(machine, (struct frame){code, machine->bindings, NULL});
        jump(machine, code->parts[0], machine->bindings);
    }
}

static int64_t number_in(const struct object *value)
{
    if (value->kind != NUMBER)
        die("expected a number, found a list", "");
    return value->number;
}

static int64_t calculate(char symbol, int64_t left, int64_t right)
{
    switch (symbol) {
    case '+':
        return (int64_t)((uint64_t)left + (uint64_t)right);
    case '-':
        return (int64_t)((uint64_t)left - (uint64_t)right);
    case '*':
        return (int64_t)((uint64_t)left * (uint64_t)right);
    case '%':
        if (right <= 0)
            die("the divisor of % must be positive", "");
        return left % right;
    case '<':
        return left < right;
    default:
        return left == right;
    }
}

static void choose(struct machine *machine, struct frame frame, const struct object *list)
{
    if (list->kind == NUMBER)
        die("expected a list, found a number", "");
    if (list->kind == CONS) {
        frame.bindings = bind(machine, frame.code, list->first, frame.bindings);
        frame.bindings = bind(machine, frame.code, list->second, frame.bindings);
    }
    jump(machine, frame.code->parts[list->kind == CONS ? 2 : 1], frame.bindings);
}

static void resume(struct machine *machine, struct frame frame, struct object *value)
{
    if (!frame.code) {
        EVS_TICK(machine->cap, UPD_CON_IN_NEW_ctr);
        *frame.held = (struct object){.kind = INDIRECTION, .first = value};
    } else if (frame.code->form == IF) {
        jump(machine, frame.code->parts[number_in(value) ? 1 : 2], frame.bindings);
    } else if (frame.code->form == CASE) {
        choose(machine, frame, value);
    } else if (!frame.held) { /* an operator's left operand */
        push(machine, (struct frame){frame.code, NULL, value});
        jump(machine, frame.code->parts[1], frame.bindings);
    } else {
        int64_t result = calculate(frame.code->symbol, number_in(frame.held), number_in(value));
        give_new(machine, frame.code, (struct object){.kind = NUMBER, .number = result});
    }
}

/* Runs until a value comes back with `floor` frames on the stack. */
static struct object *finish(struct machine *machine, size_t floor)
{
    while (machine->code || machine->depth > floor) {
        check_heap(machine, 2 * MAX_ARITY); /* the most that one step allocates */
        if (machine->code)
            evaluate(machine, machine->code);
        else
            resume(machine, machine->stack[--machine->depth], machine->value);
    }
    return machine->value;
}

/* Prints every number in the result, depth first, as soon as it is known. */
void run(struct machine *machine, const struct code *start)
{
    jump(machine, start, NULL);
    for (size_t waiting = 0;;) { /* tails, kept on the stack so that they are roots */
        struct object *value = finish(machine, waiting);
        if (value->kind == NUMBER)
            printf("%" PRId64 "\n", value->number);
        if (value->kind == CONS) {
            push(machine, (struct frame){.held = value->second});
            waiting++;
            enter(machine, value->first);
        } else if (waiting > 0) {
            machine->depth = --waiting;
            enter(machine, machine->stack[waiting].held);
        } else {
            return;
        }
    }
}

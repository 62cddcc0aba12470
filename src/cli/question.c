#include "cli/question.h"

#include "cli/input.h"
#include "cli/options.h"
#include "cli/printer.h"

static void take_text(const struct invocation *call, enum option_id id, struct evs_bytes *text)
{
    if (option_given(call, id))
        *text = evs_bytes_of(option_value(call, id));
}

bool take_span_prefixes(const struct invocation *call, struct evs_model *model)
{
    take_text(call, OPTION_SPAN_START, &model->start_prefix);
    take_text(call, OPTION_SPAN_STOP, &model->stop_prefix);
    if (!evs_bytes_equal(model->start_prefix, model->stop_prefix))
        return true;
    usage_error(call, "--start and --stop must differ");
    return false;
}

enum exit_code ask_model(const struct invocation *call, size_t default_top, answer_function *answer)
{
    struct evs_result result = {0};
    struct evs_model model;
    struct printer printer;
    struct input input;

    evs_model_init(&model);
    if (!take_span_prefixes(call, &model) || !printer_init(&printer, call, default_top) ||
        !input_open(&input, call, call->operands.items[0]))
        return EXIT_COULD_NOT;

    struct evs_scope scope = {.filter = &input.filter,
                              .top = printer.top,
                              .exact_labels = option_given(call, OPTION_EXACT_LABELS)};
    take_text(call, OPTION_MATCH, &scope.match);
    model.window = input.filter.window;
    enum evs_status status = answer(&model, input.log, &scope, &result, &input.error);
    if (status == EVS_OK)
        status = print_result(&printer, &result, &input.error);
    evs_result_free(&result);
    evs_model_free(&model);
    return input_close(&input, status);
}

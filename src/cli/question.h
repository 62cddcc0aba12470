/* A command that puts one observer on the model, and prints what it found. */
#ifndef EVS_CLI_QUESTION_H
#define EVS_CLI_QUESTION_H

#include "analysis/scope.h"
#include "cli/command.h"

/* Observes the model, runs it over the log, and fills in the result. */
typedef enum evs_status answer_function(struct evs_model *model, struct evs_log *log,
                                        const struct evs_scope *scope, struct evs_result *result,
                                        struct evs_error *error);

/* From --start and --stop. On failure it has said why. */
bool take_span_prefixes(const struct invocation *call, struct evs_model *model);

enum exit_code ask_model(const struct invocation *call, size_t default_top,
                         answer_function *answer);

#endif

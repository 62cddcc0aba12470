#include "compat/event_text.h"

#include "base/digits.h"
#include "compat/haskell_text.h"
#include "format/fields.h"

/* Each of these says a literal, and then a value. */
#define NUMBER(literal, value) (EVS_SAY(literal), out = evs_put_decimal(out, value))
#define HEX(literal, value) (EVS_SAY(literal), out = evs_put_hex(out, value))
#define TEXT(literal, bytes) (EVS_SAY(literal), out = put_bytes(out, bytes))
#define WORD(literal, string) TEXT(literal, evs_bytes_of(string))

/* The wording of one event; `e` is its fields. */
#define WORDING(NAME, name, ...)                                                                   \
    case EVS_##NAME: {                                                                             \
        struct evs_##name e = evs_as_##name(event);                                                \
        __VA_ARGS__;                                                                               \
        return out;                                                                                \
    }
#define PLAIN(NAME, literal)                                                                       \
    case EVS_##NAME:                                                                               \
        return EVS_SAY(literal);

static inline uint8_t *put_bytes(uint8_t *out, struct evs_bytes bytes)
{
    memcpy(out, bytes.data, bytes.size);
    return out + bytes.size;
}

static const char *word_at(const char *const *words, size_t count, size_t index, const char *other)
{
    return index < count && words[index] ? words[index] : other;
}

/* ghc-events 0.21's table, which has 14 to 17 wrong; but 18 is throwTo, as in the runtime. */
static uint8_t *put_stop_status(uint8_t *out, const struct evs_event *event,
                                struct evs_stop_thread stop)
{
    static const struct {
        char text[31];
        uint8_t size;
    } statuses[] = {
#define STATUS(number, text) [number] = {text, sizeof(text) - 1}
        STATUS(0, "No stop thread status"),
        STATUS(1, "heap overflow"),
        STATUS(2, "stack overflow"),
        STATUS(3, "thread yielding"),
        STATUS(4, "thread blocked"),
        STATUS(5, "thread finished"),
        STATUS(6, "making a foreign call"),
        STATUS(7, "blocked on an MVar"),
        STATUS(8, "blocked on a black hole"),
        STATUS(9, "blocked on I/O read"),
        STATUS(10, "blocked on I/O write"),
        STATUS(11, "blocked on threadDelay"),
        STATUS(12, "blocked in STM retry"),
        STATUS(13, "blocked on asyncDoProc"),
        STATUS(14, "blocked in a foreign call"),
        STATUS(15, "blocked in a foreign call"),
        STATUS(16, "blocked in throwTo"),
        STATUS(17, "thread migrating"),
        STATUS(18, "blocked in throwTo"),
        STATUS(19, "No stop thread status"),
        STATUS(20, "blocked reading an MVar"),
    };
    size_t index = evs_known_stop_status(event);

    if (evs_names_black_hole_owner(event))
        return NUMBER("blocked on black hole owned by thread ", stop.info);
    memcpy(out, &statuses[index], sizeof statuses[index]);
    return out + statuses[index].size;
}

static const char *capset_kind(uint16_t kind)
{
    static const char *const kinds[] = {NULL, "CapsetCustom", "CapsetOsProcess",
                                        "CapsetClockDomain"};
    return word_at(kinds, EVS_COUNT_OF(kinds), kind, "CapsetUnknown");
}

static uint8_t *put_eden_tag(uint8_t *out, uint8_t tag)
{
    static const char *const tags[] = {"Ready", "NewPE",     "PETIDS",  "Finish", "FailPE",
                                       "RFork", "Connect",   "DataMes", "Head",   "Constr",
                                       "Part",  "Terminate", "Packet"};
    const char *name = word_at(tags, EVS_COUNT_OF(tags), tag - 0x50U, NULL);
    return name ? WORD("", name) : NUMBER("", tag);
}

static uint8_t *put_stack(uint8_t *out, struct evs_stack stack)
{
    EVS_SAY(", cost centre stack ");
    for (size_t depth = 0; depth < stack.depth; depth++) {
        if (depth > 0)
            EVS_SAY(", ");
        NUMBER("", evs_stack_frame(stack, depth));
    }
    return out;
}

static uint8_t *put_heap_profile(uint8_t *out, struct evs_heap_prof_begin e)
{
    static const char *const breakdowns[] = {
        NULL,       "cost centre", "module",       "closure description", "type description",
        "retainer", "biography",   "closure type", "info table",          "era"};
    const char *breakdown = word_at(breakdowns, EVS_COUNT_OF(breakdowns), e.breakdown, NULL);
    const struct evs_bytes filters[] = {
        e.module_filter, e.description_filter, e.type_filter,     e.cost_centre_filter,
        e.stack_filter,  e.retainer_filter,    e.biography_filter};
    bool filtered = false;

    NUMBER("start heap profiling ", e.profile), NUMBER(" at sampling period ", e.period_ns);
    if (breakdown)
        WORD(" broken down by ", breakdown);
    else
        NUMBER(" broken down by unknown breakdown ", e.breakdown);
    for (size_t i = 0; i < EVS_COUNT_OF(filters); i++) {
        if (filters[i].size == 0)
            continue;
        if (!filtered)
            EVS_SAY(" filtered by ");
        filtered = true;
        TEXT("", filters[i]), EVS_SAY(", ");
    }
    return out;
}

static uint8_t *put_gc_stats(uint8_t *out, const struct evs_event *event, struct evs_gc_stats_ghc e)
{
    NUMBER("GC stats for heap capset ", e.capset), NUMBER(": generation ", e.generation);
    NUMBER(", ", e.copied_bytes), NUMBER(" bytes copied, ", e.slop_bytes);
    NUMBER(" bytes slop, ", e.fragmentation_bytes), NUMBER(" bytes fragmentation, ", e.gc_threads);
    NUMBER(" par threads, ", e.par_max_bytes), NUMBER(" bytes max par copied, ", e.par_total_bytes);
    EVS_SAY(" bytes total par copied");
    if (event->size >= evs_spec_size(event->decl->spec))
        NUMBER(", ", e.par_balanced_bytes), EVS_SAY(" bytes balanced par copied");
    return out;
}

/* ghc-events reads the closure type as a number, so only its digits come out. */
static uint8_t *put_info_table(uint8_t *out, struct evs_ipe e)
{
    struct evs_bytes type = {e.closure_type.data, 0};

    while (type.size < e.closure_type.size && type.data[type.size] >= '0' &&
           type.data[type.size] <= '9')
        type.size++;
    HEX("Info Table: ", e.info_pointer), TEXT(":", type.size > 0 ? type : e.closure_type);
    return TEXT(":", e.table_name), TEXT(" - ", e.location);
}

/* clang-format off */
static uint8_t *put_other_runtimes(uint8_t *out, const struct evs_event *event)
{
    switch (event->type) {
    WORDING(VERSION, version,
            EVS_SAY("compiler version is "), out = evs_put_latin1(out, e.version))
    WORDING(PROGRAM_INVOCATION, program_invocation,
            EVS_SAY("program invocation: "), out = evs_put_latin1(out, e.command))
    PLAIN(EDEN_START_RECEIVE, "starting to receive")
    PLAIN(EDEN_END_RECEIVE, "stop receiving")
    WORDING(CREATE_PROCESS, create_process, NUMBER("creating process ", e.process))
    WORDING(KILL_PROCESS, kill_process, NUMBER("killing process ", e.process))
    WORDING(ASSIGN_THREAD_TO_PROCESS, assign_thread_to_process,
            NUMBER("assigning thread ", e.thread), NUMBER(" to process ", e.process))
    WORDING(CREATE_MACHINE, create_machine,
            NUMBER("creating machine ", e.machine), NUMBER(" at ", e.unix_time))
    WORDING(KILL_MACHINE, kill_machine, NUMBER("killing machine ", e.machine))
    WORDING(SEND_MESSAGE, send_message,
            EVS_SAY("sending message with tag "), out = put_eden_tag(out, e.tag),
            NUMBER(" from process ", e.sender_process), NUMBER(", thread ", e.sender_thread),
            NUMBER(" to machine ", e.receiver_machine), NUMBER(", process ", e.receiver_process),
            NUMBER(" on inport ", e.inport))
    WORDING(RECEIVE_MESSAGE, receive_message,
            EVS_SAY("receiving message with tag "), out = put_eden_tag(out, e.tag),
            NUMBER(" at process ", e.receiver_process), NUMBER(", inport ", e.inport),
            NUMBER(" from machine ", e.sender_machine), NUMBER(", process ", e.sender_process),
            NUMBER(", thread ", e.sender_thread), NUMBER(" with size ", e.message_size))
    WORDING(SEND_RECEIVE_LOCAL_MESSAGE, send_receive_local_message,
            EVS_SAY("sending/receiving message with tag "), out = put_eden_tag(out, e.tag),
            NUMBER(" from process ", e.sender_process), NUMBER(", thread ", e.sender_thread),
            NUMBER(" to process ", e.receiver_process), NUMBER(" on inport ", e.inport))

    WORDING(INTERN_STRING, intern_string,
            EVS_SAY("Interned string: \""), out = evs_put_latin1(out, e.string),
            NUMBER("\" with id ", e.string_id))
    WORDING(MER_START_PAR_CONJUNCTION, mer_start_par_conjunction,
            HEX("Start a parallel conjunction 0x", e.conjunction),
            NUMBER(", static_id: ", e.static_id))
    WORDING(MER_STOP_PAR_CONJUNCTION, mer_stop_par_conjunction,
            HEX("End par conjunction: 0x", e.conjunction))
    WORDING(MER_STOP_PAR_CONJUNCT, mer_stop_par_conjunct,
            HEX("End par conjunct: 0x", e.conjunction))
    WORDING(MER_CREATE_SPARK, mer_create_spark,
            HEX("Create spark for conjunction: 0x", e.conjunction), HEX(" spark: 0x", e.spark))
    WORDING(MER_FUT_CREATE, mer_fut_create,
            HEX("Create future 0x", e.future), NUMBER(" named ", e.name_id))
    WORDING(MER_FUT_WAIT_NOSUSPEND, mer_fut_wait_nosuspend,
            HEX("Wait didn't suspend for future: 0x", e.future))
    WORDING(MER_FUT_WAIT_SUSPENDED, mer_fut_wait_suspended,
            HEX("Wait suspended on future: 0x", e.future))
    WORDING(MER_FUT_SIGNAL, mer_fut_signal, HEX("Signaled future 0x", e.future))
    PLAIN(MER_LOOKING_FOR_GLOBAL_CONTEXT, "Looking for global thread to resume")
    PLAIN(MER_WORK_STEALING, "Trying to steal a spark")
    WORDING(MER_RELEASE_CONTEXT, mer_release_context,
            NUMBER("Releasing thread ", e.thread), EVS_SAY(" to the free pool"))
    PLAIN(MER_ENGINE_SLEEPING, "Capability going to sleep")
    PLAIN(MER_LOOKING_FOR_LOCAL_SPARK, "Looking for a local spark to execute")
    PLAIN(MER_CALLING_MAIN, "About to call the program entry point")

    WORDING(PERF_NAME, perf_name,
            NUMBER("perf event ", e.perf_number), TEXT(" named \"", e.name), EVS_SAY("\""))
    WORDING(PERF_COUNTER, perf_counter,
            NUMBER("perf event counter ", e.perf_number), NUMBER(" incremented by ", e.period + 1),
            NUMBER(" in OS thread ", e.kernel_thread))
    WORDING(PERF_TRACEPOINT, perf_tracepoint,
            NUMBER("perf event tracepoint ", e.perf_number),
            NUMBER(" reached in OS thread ", e.kernel_thread))
    default:
        return put_bytes(out, event->decl->description);
    }
}

__attribute__((noinline))
static uint8_t *put_less_common(uint8_t *out, const struct evs_event *event)
{
    switch (event->type) {
    WORDING(CREATE_THREAD, create_thread, NUMBER("creating thread ", e.thread))
    WORDING(THREAD_RUNNABLE, thread_runnable, NUMBER("thread ", e.thread), EVS_SAY(" is runnable"))
    WORDING(MIGRATE_THREAD, migrate_thread,
            NUMBER("migrating thread ", e.thread), NUMBER(" to cap ", e.new_cap))
    WORDING(THREAD_LABEL, thread_label,
            NUMBER("thread ", e.thread), TEXT(" has label \"", e.label), EVS_SAY("\""))
    WORDING(TASK_CREATE, task_create,
            HEX("task 0x", e.task), NUMBER(" created on cap ", e.capability),
            NUMBER(" with OS kernel thread ", e.kernel_thread))
    WORDING(TASK_MIGRATE, task_migrate,
            HEX("task 0x", e.task), NUMBER(" migrated from cap ", e.old_cap),
            NUMBER(" to cap ", e.new_cap))
    WORDING(TASK_DELETE, task_delete, HEX("task 0x", e.task), EVS_SAY(" deleted"))

    WORDING(LOG_MSG, log_msg, TEXT("", e.message))
    WORDING(USER_MARKER, user_marker, TEXT("marker: ", e.marker))
    WORDING(USER_BINARY_MSG, user_binary_msg,
            EVS_SAY("binary message "), out = evs_put_printable(out, e.bytes))

    WORDING(CREATE_SPARK_THREAD, create_spark_thread, NUMBER("creating spark thread ", e.thread))
    WORDING(SPARK_COUNTERS, spark_counters,
            NUMBER("spark stats: ", e.created), NUMBER(" created, ", e.converted),
            NUMBER(" converted, ", e.remaining), NUMBER(" remaining (", e.overflowed),
            NUMBER(" overflowed, ", e.dud), NUMBER(" dud, ", e.collected),
            NUMBER(" GC'd, ", e.fizzled), EVS_SAY(" fizzled)"))
    PLAIN(SPARK_CREATE, "spark created")
    PLAIN(SPARK_DUD, "dud spark discarded")
    PLAIN(SPARK_OVERFLOW, "overflowed spark discarded")
    PLAIN(SPARK_RUN, "running a local spark")
    PLAIN(RUN_SPARK, "running a local spark")
    WORDING(SPARK_STEAL, spark_steal, NUMBER("stealing a spark from cap ", e.victim_cap))
    WORDING(STEAL_SPARK, steal_spark, NUMBER("stealing a spark from cap ", e.victim_cap))
    PLAIN(SPARK_FIZZLE, "spark fizzled")
    PLAIN(SPARK_GC, "spark GCed")

    PLAIN(REQUEST_SEQ_GC, "requesting sequential GC")
    PLAIN(REQUEST_PAR_GC, "requesting parallel GC")
    PLAIN(GC_START, "starting GC")
    PLAIN(GC_WORK, "GC working")
    PLAIN(GC_IDLE, "GC idle")
    PLAIN(GC_DONE, "GC done")
    PLAIN(GC_GLOBAL_SYNC, "all caps stopped for GC")
    PLAIN(GC_END, "finished GC")
    WORDING(GC_STATS_GHC, gc_stats_ghc, out = put_gc_stats(out, event, e))
    WORDING(HEAP_ALLOCATED, heap_allocated,
            NUMBER("allocated on heap capset ", e.capset), NUMBER(": ", e.allocated_bytes),
            EVS_SAY(" total bytes till now"))
    WORDING(HEAP_SIZE, heap_size,
            NUMBER("size of heap capset ", e.capset), NUMBER(": ", e.size_bytes), EVS_SAY(" bytes"))
    WORDING(BLOCKS_SIZE, blocks_size,
            NUMBER("blocks size of heap capset ", e.capset), NUMBER(": ", e.size_bytes),
            EVS_SAY(" bytes"))
    WORDING(HEAP_LIVE, heap_live,
            NUMBER("live data in heap capset ", e.capset), NUMBER(": ", e.live_bytes),
            EVS_SAY(" bytes"))
    WORDING(HEAP_INFO_GHC, heap_info_ghc,
            NUMBER("heap stats for heap capset ", e.capset),
            NUMBER(": generations ", e.generations), NUMBER(", ", e.max_heap_bytes),
            NUMBER(" bytes max heap size, ", e.alloc_area_bytes),
            NUMBER(" bytes alloc area size, ", e.megablock_bytes),
            NUMBER(" bytes mblock size, ", e.block_bytes), EVS_SAY(" bytes block size"))
    WORDING(MEM_RETURN, mem_return,
            NUMBER("memory returned (mblocks): current(", e.current),
            NUMBER(") needed(", e.needed), NUMBER(") returned(", e.returned), EVS_SAY(")"))

    PLAIN(CONC_MARK_BEGIN, "concurrent mark began")
    WORDING(CONC_MARK_END, conc_mark_end,
            NUMBER("concurrent mark ended: marked ", e.marked_objects), EVS_SAY(" objects"))
    PLAIN(CONC_SYNC_BEGIN, "post-mark synchronization began")
    PLAIN(CONC_SYNC_END, "post-mark synchronization ended")
    PLAIN(CONC_SWEEP_BEGIN, "concurrent sweep began")
    PLAIN(CONC_SWEEP_END, "concurrent sweep ended")
    WORDING(CONC_UPD_REM_SET_FLUSH, conc_upd_rem_set_flush,
            NUMBER("update remembered set flushed by ", e.capability))
    WORDING(NONMOVING_HEAP_CENSUS, nonmoving_heap_census,
            NUMBER("nonmoving heap census ", e.block_bytes), NUMBER(": ", e.active_segments),
            NUMBER(" active segments, ", e.filled_segments),
            NUMBER(" filled segments, ", e.live_blocks), EVS_SAY(" live blocks"))
    WORDING(NONMOVING_PRUNED_SEGMENTS, nonmoving_pruned_segments,
            NUMBER("nonmoving segments pruned: ", e.pruned_segments),
            NUMBER(" pruned segments, ", e.free_segments), EVS_SAY(" free segments retained"))

    WORDING(STARTUP, startup, NUMBER("startup: ", e.caps), EVS_SAY(" capabilities"))
    PLAIN(SHUTDOWN, "shutting down")
    WORDING(CAP_CREATE, cap_create, NUMBER("created cap ", e.capability))
    WORDING(CAP_DELETE, cap_delete, NUMBER("deleted cap ", e.capability))
    WORDING(CAP_DISABLE, cap_disable, NUMBER("disabled cap ", e.capability))
    WORDING(CAP_ENABLE, cap_enable, NUMBER("enabled cap ", e.capability))
    WORDING(CAPSET_CREATE, capset_create,
            NUMBER("created capset ", e.capset), WORD(" of type ", capset_kind(e.kind)))
    WORDING(CAPSET_DELETE, capset_delete, NUMBER("deleted capset ", e.capset))
    WORDING(CAPSET_ASSIGN_CAP, capset_assign_cap,
            NUMBER("assigned cap ", e.capability), NUMBER(" to capset ", e.capset))
    WORDING(CAPSET_REMOVE_CAP, capset_remove_cap,
            NUMBER("removed cap ", e.capability), NUMBER(" from capset ", e.capset))
    WORDING(RTS_IDENTIFIER, rts_identifier,
            NUMBER("capset ", e.capset), TEXT(": RTS version \"", e.identifier), EVS_SAY("\""))
    WORDING(PROGRAM_ARGS, program_args,
            NUMBER("capset ", e.capset), EVS_SAY(": args: "),
            out = evs_put_string_list(out, e.arguments))
    WORDING(PROGRAM_ENV, program_env,
            NUMBER("capset ", e.capset), EVS_SAY(": env: "),
            out = evs_put_string_list(out, e.environment))
    WORDING(OSPROCESS_PID, osprocess_pid, NUMBER("capset ", e.capset), NUMBER(": pid ", e.pid))
    WORDING(OSPROCESS_PPID, osprocess_ppid,
            NUMBER("capset ", e.capset), NUMBER(": parent pid ", e.parent_pid))
    WORDING(WALL_CLOCK_TIME, wall_clock_time,
            NUMBER("capset ", e.capset), NUMBER(": wall clock time ", e.seconds),
            NUMBER("s ", e.nanoseconds), EVS_SAY("ns (unix epoch)"))

    WORDING(HEAP_PROF_BEGIN, heap_prof_begin, out = put_heap_profile(out, e))
    WORDING(HEAP_PROF_COST_CENTRE, heap_prof_cost_centre,
            NUMBER("cost centre ", e.cost_centre), TEXT(" ", e.label), TEXT(" in ", e.module),
            TEXT(" at ", e.location), WORD("", e.flags & 1 ? " CAF" : ""))
    WORDING(HEAP_PROF_SAMPLE_BEGIN, heap_prof_sample_begin,
            NUMBER("start heap prof sample ", e.era))
    WORDING(HEAP_BIO_PROF_SAMPLE_BEGIN, heap_bio_prof_sample_begin,
            NUMBER("start heap prof sample ", e.era), NUMBER(" at time ", e.sample_ns))
    WORDING(HEAP_PROF_SAMPLE_COST_CENTRE, heap_prof_sample_cost_centre,
            NUMBER("heap prof sample ", e.profile), NUMBER(", residency ", e.residency_bytes),
            out = put_stack(out, e.stack))
    WORDING(HEAP_PROF_SAMPLE_STRING, heap_prof_sample_string,
            NUMBER("heap prof sample ", e.profile), NUMBER(", residency ", e.residency_bytes),
            TEXT(", label ", e.label))
    WORDING(HEAP_PROF_SAMPLE_END, heap_prof_sample_end, NUMBER("end prof sample ", e.era))
    WORDING(PROF_BEGIN, prof_begin,
            NUMBER("start time profiling, tick interval ", e.interval_ns), EVS_SAY(" (ns)"))
    WORDING(PROF_SAMPLE_COST_CENTRE, prof_sample_cost_centre,
            NUMBER("cap no ", e.capability), NUMBER(", prof sample ", e.tick),
            out = put_stack(out, e.stack))
    WORDING(IPE, ipe, out = put_info_table(out, e))
    WORDING(TICKY_COUNTER_DEF, ticky_counter_def,
            NUMBER("ticky counter definition ", e.counter), NUMBER(", arity: ", e.arity),
            TEXT(", def kinds: ", e.argument_kinds), TEXT(", name: ", e.name),
            HEX(", itbl: ", e.info_pointer))
    WORDING(TICKY_COUNTER_SAMPLE, ticky_counter_sample,
            NUMBER("ticky counter sample ", e.counter), NUMBER(": entry count: ", e.entries),
            NUMBER(", ", e.allocs_bytes), NUMBER(" allocs, ", e.allocd_bytes), EVS_SAY(" allocd"))
    PLAIN(TICKY_COUNTER_BEGIN_SAMPLE, "ticky begin counter sample")
    default:
        return put_other_runtimes(out, event);
    }
}

/* Nine events in ten are one of these, and are spared the large stack frame of the rest. */
uint8_t *evs_put_event_text(uint8_t *out, const struct evs_event *event)
{
    switch (event->type) {
    WORDING(RUN_THREAD, run_thread, NUMBER("running thread ", e.thread))
    WORDING(STOP_THREAD, stop_thread,
            NUMBER("stopping thread ", e.thread), EVS_SAY(" ("),
            out = put_stop_status(out, event, e), EVS_SAY(")"))
    WORDING(THREAD_WAKEUP, thread_wakeup,
            NUMBER("waking up thread ", e.thread), NUMBER(" on cap ", e.owner_cap))
    WORDING(USER_MSG, user_msg, TEXT("", e.message))
    default:
        return put_less_common(out, event);
    }
}
/* clang-format on */

#include "format/sniff.h"

#include "format/header.h"

#define ANYWHERE SIZE_MAX
#define SIGN(offset, text) offset, sizeof(text) - 1, text, false
#define RECORDING(offset, text) offset, sizeof(text) - 1, text, true
#define HEAP_PROFILE                                                                               \
    "a heap profile (.hp), which `evscope heap` reads; add +RTS -l to get its samples in an "      \
    "eventlog"
#define TIME_PROFILE                                                                               \
    "a time profile (.prof), which `evscope time` reads; add +RTS -l to get its samples in an "    \
    "eventlog"
#define UTF_16                                                                                     \
    "text in UTF-16, as `>` writes in PowerShell; convert it with `iconv -f UTF-16 -t UTF-8`"
#define RECORD_ONE "; run the program with +RTS -l to record an eventlog"

static const struct {
    size_t offset, size;
    const char *text;
    bool may_be_recording;
    const char *guess;
} signs[] = {
    {RECORDING(0, "JOB \""), HEAP_PROFILE},
    {RECORDING(ANYWHERE, "\nSAMPLE_UNIT \""), HEAP_PROFILE},
    {RECORDING(ANYWHERE, "Time and Allocation Profiling Report"), TIME_PROFILE},
    {RECORDING(ANYWHERE, "\n\"rts_arguments\": ["), TIME_PROFILE},
    {RECORDING(ANYWHERE, "STACK USAGE:"),
     "a ticky report (.ticky), which `evscope ticky` reads" RECORD_ONE},
    {SIGN(ANYWHERE, "bytes allocated in the heap"), "the output of +RTS -s" RECORD_ONE},
    {SIGN(ANYWHERE, "Alloc    Copied     Live"), "the output of +RTS -S" RECORD_ONE},
    {SIGN(0, "Event Types:"), "the text that `show` prints; give the binary log instead"},
    {SIGN(0, EVS_INDEX_MAGIC), "the index of a log; give only the log itself"},
    {SIGN(0, "version https://git-lfs"), "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {RECORDING(0, "\xff\xfeh\0d\0r\0b\0"),
     "an eventlog re-encoded as UTF-16, as `>` does in PowerShell; copy the original as binary"},
    {SIGN(0, "\xff\xfe"), UTF_16},
    {SIGN(0, "\xfe\xff"), UTF_16},
    {RECORDING(0, "\xef\xbb\xbfhdrb"),
     "an eventlog that was saved as UTF-8 text; copy the original as binary"},
    {RECORDING(0, "aGRyYmhldGJ"), "an eventlog in Base64; decode it with `base64 -d`"},
    {SIGN(0, "\177ELF"), "a program" RECORD_ONE},
    {SIGN(0, "\xcf\xfa\xed\xfe"), "a program" RECORD_ONE},
    {SIGN(0, "MZ\x90"), "a program" RECORD_ONE},
    {RECORDING(0, "PK\3\4"), "a zip archive; unpack the log, or pipe it in with `unzip -p`"},
    {RECORDING(257, "ustar"), "a tar archive; unpack the log, or pipe it in with `tar -xOf`"},
    {RECORDING(0, "BZh"), "compressed with bzip2; unpack it, or pipe it in with `bzip2 -dc`"},
    {RECORDING(0, "\4\x22\x4d\x18"),
     "compressed with LZ4; unpack it, or pipe it in with `lz4 -dc`"},
    {RECORDING(0, "\x1f\x8b"), "still compressed with gzip; decompress it first"},
    {RECORDING(0, "\x28\xb5\x2f\xfd"), "still compressed with zstd; decompress it first"},
    {RECORDING(1, "\x2a\x4d\x18"), "still compressed with zstd; decompress it first"},
    {RECORDING(0, "\3757zXZ"), "still compressed with xz; decompress it first"},
    {RECORDING(0, "PERFILE2"), "a recording by Linux perf"},
    {SIGN(0, "SQLite format 3"), "an SQLite database"},
    {SIGN(0, "%PDF"), "a PDF document"},
    {SIGN(0, "\x89PNG"), "a PNG image"},
    {SIGN(ANYWHERE, EVS_HEADER_BEGIN), "an eventlog with other bytes in front of \"hdrb\""},
    {RECORDING(ANYWHERE, "ete\0etb\0"), "an eventlog that has lost the start of its header"},
};

static const char *guess_from_content(struct evs_bytes start)
{
    size_t zeros = 0, controls = 0;
    for (size_t i = 0; i < start.size; i++) {
        zeros += start.data[i] == 0;
        controls += start.data[i] < '\t';
    }
    if (zeros == start.size)
        return "zero bytes, as a crash leaves in a file that never reached the disk";
    if (controls == 0 && start.data[0] == '<')
        return "an HTML or XML document";
    if (controls == 0)
        return start.data[0] == '{' || start.data[0] == '[' ? "JSON" : "text";
    if (start.data[0] == 0 && zeros > start.size / 3)
        return "events without the header that gives their sizes, or other binary data";
    return "binary data of another kind";
}

static bool shows_sign(struct evs_bytes start, size_t index)
{
    struct evs_bytes sign = {(const uint8_t *)signs[index].text, signs[index].size};
    size_t at = signs[index].offset;

    if (at == ANYWHERE)
        return evs_bytes_find(start, sign) != NULL;
    return at + sign.size <= start.size && memcmp(start.data + at, sign.data, sign.size) == 0;
}

static const char *guess(struct evs_bytes start)
{
    for (size_t i = 0; i < EVS_COUNT_OF(signs); i++)
        if (shows_sign(start, i))
            return signs[i].guess;
    return guess_from_content(start);
}

bool evs_may_be_recording(struct evs_bytes start)
{
    for (size_t i = 0; i < EVS_COUNT_OF(signs); i++)
        if (signs[i].may_be_recording && shows_sign(start, i))
            return true;
    return evs_bytes_start_with(start, evs_bytes_of(EVS_HEADER_BEGIN));
}

/* Every event starts with a zero byte. */
bool evs_may_be_events(struct evs_bytes bytes)
{
    struct evs_bytes start = {bytes.data, evs_min(bytes.size, EVS_SNIFF_BYTES)};

    for (size_t i = 0; i < EVS_COUNT_OF(signs); i++)
        if (shows_sign(start, i))
            return false;
    return bytes.size > 0 && memchr(bytes.data, 0, bytes.size);
}

enum evs_status evs_refuse_input(struct evs_bytes start, struct evs_error *error)
{
    start.size = evs_min(start.size, EVS_SNIFF_BYTES);
    if (start.size == 0)
        return evs_fail(error, EVS_NOT_EVENTLOG, EVS_NO_OFFSET, "not an eventlog: it is empty");
    if (evs_bytes_start_with(evs_bytes_of(EVS_HEADER_BEGIN), start))
        return evs_fail(error, EVS_TRUNCATED, start.size,
                        "the log is cut short inside its header, so it holds no events");
    return evs_fail(error, EVS_NOT_EVENTLOG, EVS_NO_OFFSET, "not an eventlog: it seems to be %s",
                    guess(start));
}

/* RFC 1952 has the wrapping, and RFC 1951 the blocks. Each block has a Huffman code of its own. */
#include "report/tile_gzip.h"

#include <stdlib.h>
#include <zlib.h>

#define BLOCK_BYTES 32768
#define MOST_HEAD_BYTES 256 /* of a block, with the slack that a word's write needs */
#define LEAST_RUN 8         /* a word, which is how runs are found */
#define MOST_RUN 257        /* 258 would need a symbol of its own */

#define END_OF_BLOCK 256
#define SYMBOLS 285
#define MOST_CODE_BITS 14 /* so that four codes and a part of a byte fit in a word */

/* `length` more of the byte before `at`. */
struct run {
    uint16_t at, length;
};

struct block {
    const uint8_t *data;
    size_t size, run_count;
    struct run runs[BLOCK_BYTES / LEAST_RUN + 1]; /* and an empty one at the end */
    uint32_t counts[SYMBOLS];
    uint16_t codes[SYMBOLS];
    uint8_t code_bits[SYMBOLS];
};

struct bit_writer {
    uint8_t *at;
    uint64_t word;
    unsigned used_bits;
};

static inline void put_bits(struct bit_writer *writer, uint64_t value, unsigned bits)
{
    writer->word |= value << writer->used_bits;
    writer->used_bits += bits;
}

/* Leaves fewer than eight bits in the word. */
static inline void flush_bits(struct bit_writer *writer)
{
    evs_store64(writer->at, __builtin_bswap64(writer->word));
    writer->at += writer->used_bits / 8;
    writer->word >>= writer->used_bits & ~7U;
    writer->used_bits %= 8;
}

static void write_bits(struct bit_writer *writer, uint64_t value, unsigned bits)
{
    put_bits(writer, value, bits);
    flush_bits(writer);
}

/* A length's symbol gives its three highest bits, and the others follow as they are. */
static unsigned extra_bits(unsigned length)
{
    return 29U - (unsigned)__builtin_clz(length - 3);
}

static unsigned length_symbol(unsigned length)
{
    return END_OF_BLOCK + 1 + 4 * extra_bits(length) + ((length - 3) >> extra_bits(length));
}

static void count_symbols(struct block *block)
{
    const uint8_t *data = block->data;
    uint32_t *counts = block->counts;
    size_t at = 0, size = block->size;

    while (at + LEAST_RUN <= size) {
        if (at == 0 || evs_load64(data + at) != evs_load64(data + at - 1)) {
            for (size_t i = 0; i < LEAST_RUN / 2; i += 2, at += 2) {
                counts[data[at]]++;
                counts[data[at + 1]]++;
            }
            continue;
        }
        unsigned length = LEAST_RUN;
        while (length < MOST_RUN && at + length < size && data[at + length] == data[at])
            length++;
        block->runs[block->run_count++] = (struct run){(uint16_t)at, (uint16_t)length};
        counts[length_symbol(length)]++;
        at += length;
    }
    while (at < size)
        counts[data[at++]]++;
    block->runs[block->run_count] = (struct run){(uint16_t)size, 0};
    counts[END_OF_BLOCK]++;
    counts[0] += size == 0; /* a code needs two symbols */
}

struct node {
    uint32_t weight;
    uint16_t symbol, parent;
};

static int lighter_first(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->weight != b->weight ? (a->weight > b->weight ? 1 : -1) : a->symbol - b->symbol;
}

/* Huffman's tree over sorted leaves. False if it is too deep. */
static bool grow_tree(struct node *nodes, size_t leaf_count, uint8_t *code_bits)
{
    size_t leaf = 0, branch = leaf_count, root = 2 * leaf_count - 2;
    uint8_t depths[2 * SYMBOLS];
    bool fits = true;

    for (size_t made = leaf_count; made <= root; made++) {
        nodes[made].weight = 0;
        for (int side = 0; side < 2; side++) {
            bool takes_leaf =
                leaf < leaf_count && (branch == made || nodes[leaf].weight <= nodes[branch].weight);
            struct node *child = &nodes[takes_leaf ? leaf++ : branch++];
            child->parent = (uint16_t)made;
            nodes[made].weight += child->weight;
        }
    }
    depths[root] = 0;
    for (size_t i = root; i-- > 0;) {
        depths[i] = depths[nodes[i].parent] + 1;
        fits &= depths[i] <= MOST_CODE_BITS;
        if (i < leaf_count)
            code_bits[nodes[i].symbol] = depths[i];
    }
    return fits;
}

/* Codes are sent from their highest bit, and all else from the lowest. */
static unsigned reversed(unsigned code, unsigned bits)
{
    unsigned result = 0;

    for (; bits > 0; bits--, code >>= 1)
        result = result << 1 | (code & 1);
    return result;
}

static void choose_codes(struct block *block)
{
    struct node nodes[2 * SYMBOLS] = {{0}};
    unsigned next_codes[MOST_CODE_BITS + 2] = {0};
    size_t count = 0;

    for (uint16_t symbol = 0; symbol < SYMBOLS; symbol++)
        if (block->counts[symbol] > 0)
            nodes[count++] = (struct node){.weight = block->counts[symbol], .symbol = symbol};
    qsort(nodes, count, sizeof *nodes, lighter_first);
    /* The tree gets shallower as its rarest symbols are taken to be less rare. */
    for (uint32_t least = 2; !grow_tree(nodes, count, block->code_bits); least *= 2)
        for (size_t i = 0; i < count && nodes[i].weight < least; i++)
            nodes[i].weight = least;

    for (size_t i = 0; i < count; i++)
        next_codes[block->code_bits[nodes[i].symbol] + 1]++;
    for (size_t bits = 2; bits <= MOST_CODE_BITS; bits++)
        next_codes[bits] = 2 * (next_codes[bits - 1] + next_codes[bits]);
    for (size_t symbol = 0; symbol < SYMBOLS; symbol++) {
        unsigned bits = block->code_bits[symbol];
        block->codes[symbol] = (uint16_t)reversed(next_codes[bits]++, bits);
    }
}

/* Each code's length is sent in four bits. Of the two distances, only the first is used. */
static void write_head(struct bit_writer *writer, const struct block *block, bool is_last)
{
    enum {
        OWN_CODE = 2,
        DISTANCES = 2,
        REPEAT_SYMBOLS = 3,
        LENGTH_SYMBOLS = 19
    };

    put_bits(writer, is_last, 1);
    put_bits(writer, OWN_CODE, 2);
    put_bits(writer, SYMBOLS - 257, 5);
    put_bits(writer, DISTANCES - 1, 5);
    put_bits(writer, LENGTH_SYMBOLS - 4, 4);
    for (size_t i = 0; i < LENGTH_SYMBOLS; i++)
        write_bits(writer, i < REPEAT_SYMBOLS ? 0 : 4, 3);
    for (size_t i = 0; i < SYMBOLS + DISTANCES; i++)
        write_bits(writer, reversed(i < SYMBOLS ? block->code_bits[i] : 1, 4), 4);
}

static inline void put_symbol(struct bit_writer *writer, const struct block *block, unsigned symbol)
{
    put_bits(writer, block->codes[symbol], block->code_bits[symbol]);
}

/* The writer comes by value, or every byte written might have changed it. */
static struct bit_writer write_body(struct bit_writer writer, const struct block *block)
{
    const uint8_t *at = block->data;

    for (const struct run *run = block->runs;; at += run++->length) {
        const uint8_t *end = block->data + run->at;
        for (; end - at >= 4; at += 4) {
            put_symbol(&writer, block, at[0]);
            put_symbol(&writer, block, at[1]);
            put_symbol(&writer, block, at[2]);
            put_symbol(&writer, block, at[3]);
            flush_bits(&writer);
        }
        while (at < end)
            put_symbol(&writer, block, *at++);
        put_symbol(&writer, block, run->length > 0 ? length_symbol(run->length) : END_OF_BLOCK);
        flush_bits(&writer);
        if (run->length == 0)
            return writer;
        /* The first distance's code, a zero, follows the extra bits. */
        unsigned bits = extra_bits(run->length);
        put_bits(&writer, (run->length - 3U) & ((1U << bits) - 1), bits + 1);
        flush_bits(&writer);
    }
}

void evs_append_tile_gzip(struct evs_buffer *out, struct evs_bytes tile)
{
    static const uint8_t head[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};
    size_t block_count = evs_max((tile.size + BLOCK_BYTES - 1) / BLOCK_BYTES, 1);

    evs_buffer_append(out, head, sizeof head);
    struct bit_writer writer = {
        .at = evs_buffer_room(out, 2 * tile.size + block_count * MOST_HEAD_BYTES)};
    if (!writer.at)
        return;
    for (size_t i = 0; i < block_count; i++) {
        struct block block = {.data = tile.data + i * BLOCK_BYTES,
                              .size = evs_min(tile.size - i * BLOCK_BYTES, BLOCK_BYTES)};
        count_symbols(&block);
        choose_codes(&block);
        write_head(&writer, &block, i + 1 == block_count);
        writer = write_body(writer, &block);
    }
    write_bits(&writer, 0, -writer.used_bits % 8);
    write_bits(&writer, crc32_z(0, tile.data, tile.size), 32);
    write_bits(&writer, (uint32_t)tile.size, 32);
    out->size = (size_t)(writer.at - out->data);
}

cimport cython
from libc.math cimport expf, log1pf

cdef enum:
    FEATURE_CAPACITY = 64
    BLOCK_SIZE = 32  # See `sum_weight_rows`.

ctypedef struct Features:
    int count
    unsigned int hashes[FEATURE_CAPACITY]

# Part of an example's logit: the weights of some features for one output.
ctypedef struct Term:
    int feature_offset    # Of the first feature, in `ExampleSet.hashes`.
    unsigned int output
    short feature_count
    short label           # 0 or 1 on an example's last term, and -1 on the others.


@cython.final
cdef class WeightTable:
    cdef object buffer    # Keeps `weights` alive.
    cdef float* weights
    cdef unsigned int mask  # The table size, a power of two, minus 1.


@cython.final
cdef class ExampleSet:
    cdef bytearray hashes     # The features of all terms, as unsigned 32-bit integers.
    cdef bytearray terms      # `Term` records.
    cdef list sentence_ends   # For each sentence, the index after its last term.

    cdef int add_features(self, Features* features) except -1
    cdef int add_term(self, int feature_offset, int feature_count, unsigned int output, int label) except -1
    cdef void _update_weights(self, WeightTable table, float* squares, int start, int end, float rate) noexcept


cdef inline unsigned int mix(unsigned int a, unsigned int b) noexcept:
    """Return a hash of the ordered pair (`a`, `b`)."""
    a = a * 0x9E3779B1u + b
    a = (a ^ a >> 15) * 0x85EBCA6Bu
    return a ^ a >> 13


cdef inline unsigned int hash_text(str text) noexcept:
    """Return the FNV-1a hash of `text`. Unlike `hash`, it is the same in every process."""
    cdef unsigned int value = 2166136261u
    cdef Py_UCS4 character
    for character in text:
        value = (value ^ <unsigned int>character) * 16777619u
    return value


cdef inline void add_feature(
    Features* features, unsigned int template, unsigned int a, unsigned int b, unsigned int c
) noexcept:
    """Append the feature that has the values `a`, `b` and `c` in the numbered `template`."""
    if features.count < FEATURE_CAPACITY:
        features.hashes[features.count] = mix(mix(mix(template, a), b), c)
        features.count += 1


cdef inline float sum_weights(
    WeightTable table, unsigned int* hashes, int count, unsigned int output
) noexcept:
    cdef float total = 0
    cdef int i
    for i in range(count):
        total += table.weights[(hashes[i] + output) & table.mask]
    return total


cdef inline void sum_weight_rows(
    WeightTable table, Features* features, unsigned int first_output, int count, float* totals
) noexcept:
    """Set `totals` to `sum_weights` for each of `count` consecutive outputs.

    The outputs are summed in blocks of a fixed size, which the C compiler vectorises.
    """
    cdef float block[BLOCK_SIZE]
    cdef float* row
    cdef unsigned int start
    cdef int offset, i, j
    for offset in range(0, count, BLOCK_SIZE):
        for j in range(BLOCK_SIZE):
            block[j] = 0
        for i in range(features.count):
            start = (features.hashes[i] + first_output + offset) & table.mask
            if start + BLOCK_SIZE <= table.mask:
                row = table.weights + start
                for j in range(BLOCK_SIZE):
                    block[j] += row[j]
            else:
                for j in range(BLOCK_SIZE):
                    block[j] += table.weights[(start + j) & table.mask]
        for j in range(min(<int>BLOCK_SIZE, count - offset)):
            totals[offset + j] = block[j]


cdef inline float compute_cost(float logit) noexcept:
    """Return minus the log probability for `logit`, in nats, with half the slope above 4."""
    cdef float cost = -logit if logit < -6 else log1pf(expf(-logit))
    return cost if cost < 4 else 2 + cost / 2

# The records of the beam search. All but the rules without EPs last for one input.

from ebl_nlg.chart.bitsets cimport Cover, covers_overlap
from ebl_nlg.chart.edges cimport PassiveEdge
from ebl_nlg.ebl.beam.weights cimport Features
from ebl_nlg.structures.paths cimport QuickCheckConstraint

# What the models see of a word. Both fields are hashes.
ctypedef struct WordTag:
    unsigned int tag          # The lexical type and the lexical rules.
    unsigned int spelling

# The states of an edge on the agenda.
cdef enum:
    UNBUILT = 0      # A scored rule application that has not been unified.
    BUILT = 1
    ROOT_TEST = 2    # The application of the root pseudo-rule to `daughters[0]`.

# A chart edge with exactly one derivation.
cdef struct BeamEdge:
    PassiveEdge passive       # The structure, cover, label, state, quick-check types and total cost.
    Cover vacuous_words       # A bit for each semantically empty word in the edge.
    Cover related             # The EPs that share a variable with the edge's EPs or anchor.
    int head                  # The covered EP nearest to the index, or else the anchor.
    int width                 # The number of covered EPs.
    unsigned int signature    # A hash of the quick-check types.
    WordTag head_word
    WordTag first_word
    WordTag last_word
    bint is_word
    BeamRule* rule            # NULL for a word or a template instance.
    BeamEdge* daughters[2]    # NULL where absent.
    int derivation_index      # In `EdgeBuilder.derivations`, if `rule` is NULL.
    int* pair_types           # The types at `PairCheck.paths`; set by `EdgeBuilder.find_slots`.
    Features* features        # Set by `EdgeBuilder.find_slots`.
    BeamEdge* next            # In the list of expanded edges, or in a list of deferred ones.

# An edge as a possible daughter of a rule.
cdef struct SlotEntry:
    SlotEntry* next           # In `RuleSlot.entries`, or in a list of deferred entries.
    Cover cover               # These two are copies of the edge's, so that a scan need not read it.
    Cover related
    BeamEdge* edge
    BeamRule* rule
    int position              # Which daughter, from 0.
    float logit               # The edge's part of the logit of a binary step.
    int feature_offset        # In training: of the edge's features, in the `ExampleSet`.

# One daughter position of a rule.
ctypedef struct RuleSlot:
    int filter_slot           # The bit to test in an edge's `fillable_slots`.
    int constraint_count
    QuickCheckConstraint* constraints
    SlotEntry* entries        # The plausible daughters so far, if the rule is binary.

# A unary or binary phrasal rule, specialised to any EPs that it adds.
cdef struct BeamRule:
    int* cells
    int size
    int label
    int arity
    unsigned long long* fillable_slots   # Of its mother.
    Cover cover
    Cover related
    int head                  # The added EP nearest to the index, or -1.
    float cost                # The hypertagger's cost for the added EPs; infinite if the rule is excluded.
    RuleSlot slots[2]
    BeamRule* next


cdef inline bint can_combine(SlotEntry* first, SlotEntry* second) noexcept:
    """Return True if the edges are disjoint, and joined by at most one EP or by the rule's."""
    if covers_overlap(first.cover, second.cover):
        return False
    return (
        covers_overlap(first.related, second.related)
        or covers_overlap(first.related, first.rule.cover) and covers_overlap(second.related, first.rule.cover)
    ) and not covers_overlap(first.edge.vacuous_words, second.edge.vacuous_words)


# The model's outputs for a rule. A sentence-final rule and the root use the first alone.
cdef inline unsigned int get_slot_output(int label, int position) noexcept:
    return 4 * label + position


cdef inline unsigned int get_step_output(int label, int position) noexcept:
    return 4 * label + 2 + position

# The chart's structs. Edges and buckets are allocated in its arena, and are valid for one search.

from ebl_nlg.chart.bitsets cimport Cover, Skolems
from ebl_nlg.chart.probes cimport ProbeMask
from ebl_nlg.structures.paths cimport QuickCheckConstraint

cdef enum:
    NO_KEY = 0  # The key of an edge that can combine with edges of any key.
    KEY_LIMIT = 264
    DAUGHTER_LIMIT = 8
    # The states of a passive edge.
    ON_AGENDA = 0
    PROCESSED = 1
    PACKED = 2  # Packed into another edge.

# A growable array of pointers.
ctypedef struct Vector:
    void** items
    int count
    int capacity

# A rule prepared for one search.
ctypedef struct CompiledRule:
    ProbeMask requirements  # The probes that the key daughter requires; set by `Chart.start`.
    Cover cover  # The input EPs that the rule itself contributes.
    int key_slot  # The rule-filter slot of the key daughter.
    int label  # The index of the rule in the grammar.
    QuickCheckConstraint* constraints  # The quick-check constraints of the key daughter.
    int constraint_count
    int arity
    int key_daughter  # The index of the daughter that is filled first.
    int* cells  # The rule's restricted structure.
    int size  # The number of cells.
    unsigned long long* fillable_slots  # A bit set of the slots that the mother can fill.
    bint is_deferred  # The rule is binary, and no edge has unified with its non-key daughter yet.
    int partner_constraint_count
    QuickCheckConstraint* partner_constraints  # The quick-check constraints of that daughter.
    ProbeMask partner_requirements  # The probes that it requires; set by `Chart.start`.
    Vector deferred_edges  # The candidates for the key daughter while the rule is deferred.

# One analysis of a passive edge: a rule over its daughters, or an initial edge.
cdef struct PackedNode:
    PackedNode* next
    int label  # The label of the rule, or of the initial edge's sign.
    int initial_edge_index  # An index in `Chart.initial_edges`, if `arity` is 0.
    int arity
    PassiveEdge** daughters

# The packed nodes of one edge that share a label, and so have the same cost in any local tree.
cdef struct PackedNodeGroup:
    PackedNodeGroup* next
    PackedNode* packed_nodes
    int label
    int stream_index  # An index in `Unpacker.streams`, or NOTHING.
    float min_cost  # A lower bound on the cost of the group's derivations.

cdef struct PassiveEdge:
    ProbeMask conflicts  # The probes that `types` conflicts with.
    ProbeMask leaf_mask  # From `LeafFilter`; valid only if `has_leaf_mask`.
    bint has_leaf_mask
    unsigned long long* fillable_slots  # The union of the fillable slots of its packed nodes.
    int* types  # The quick-check vector.
    Cover cover
    int label  # The label of the packed node that created the edge.
    float cost  # The pruning cost; 0 without a beam.
    int* cells  # The restricted structure.
    int size  # The number of cells.
    int state  # ON_AGENDA, PROCESSED or PACKED.
    int depth  # The number of rule applications since the cover last grew.
    int vacuous_word_count  # How many of those added a semantically vacuous daughter.
    int visit_mark  # Equals `Packer.visit_mark` if the current traversal has visited the edge.
    int keys[2]  # The index keys; the second is NOTHING if there is only one.
    Skolems accessible_skolems  # The skolem constants that occur in `cells`.
    PackedNode* packed_nodes  # A linked list; unpacking moves its nodes to `groups`.
    PackedNodeGroup* groups
    Bucket* bucket  # The bucket for `cover` and the first key.

# A rule with some daughters filled. `cells` is NULL until a passive edge first passes the filters.
cdef struct ActiveEdge:
    ProbeMask requirements  # The probes that the next daughter requires.
    int slot  # The rule-filter slot of the next daughter.
    int constraint_count
    long long serial  # The creation order, from 1.
    QuickCheckConstraint* constraints  # The quick-check constraints of the next daughter.
    CompiledRule* compiled_rule
    ActiveEdge* previous  # The edge with one daughter fewer, or NULL.
    PassiveEdge* daughter  # The most recently filled daughter.
    Cover cover
    int filled_daughter_count
    int next_daughter_index  # From 0, left to right.
    int next_daughter_offset  # An offset in `cells`; valid only if `cells` is not NULL.
    int size  # The number of cells.
    int* cells  # The rule's structure, unified with the filled daughters.

# The edges with one cover and one key.
cdef struct Bucket:
    Cover cover
    Bucket* next_with_key  # The next bucket with the same key.
    ProbeMask requirements  # The probes that all of `actives` require.
    ProbeMask conflicts  # The probes that all of `passives` conflict with.
    Vector actives
    Vector passives  # The passive edges that have left the agenda.
    Vector hosts  # The passive edges that new edges can be packed into.
    Bucket* next_in_table  # The next bucket in the hash chain.
    int key
    float min_cost  # The lowest cost of a passive edge with this cover and first key.

ctypedef struct AgendaItem:
    int rank  # The size of the edge's cover, negated if the widest edges come first.
    float cost
    int serial  # The insertion order, which breaks ties.
    PassiveEdge* edge

"""The relaxed grammar and the models of `robust` mode, which all inputs share."""

from ebl_nlg.ebl.application.cascade import SearchCascade
from ebl_nlg.ebl.robust.beam import RelaxedBeamStage
from ebl_nlg.ebl.robust.fragments import FragmentJoiner
from ebl_nlg.ebl.robust.model import compile_robust_model, load_robust_model
from ebl_nlg.ebl.robust.variants import EntryVariants
from ebl_nlg.ebl.treebank_trees import unblock_signs
from ebl_nlg.generation.generics.borrowing import BorrowedEntries
from ebl_nlg.generation.realiser import Realiser


class RobustEngine:
    """`cascade` has the stages of `auto` for the realiser `plain`.

    The realiser `relaxed` also has the treebanks' roots and blocked signs, the parsing roots, and
    more generic words. `beam` searches with it, and is None without a subgrammar.
    """

    def __init__(self, plain: Realiser, cascade: SearchCascade) -> None:
        grammar, stages = plain.grammar, cascade.subgrammar_stages
        self.plain, self.cascade = plain, cascade
        image = stages.load_image("robust", compile_robust_model) if stages else None
        self.model = load_robust_model(image)
        defined_names = {*group for group in grammar.instances.values()}
        other_names = (*self.model.root_names, *grammar.config.get_words("parsing-roots"))
        root_names = dict.fromkeys(root.name for root in plain.roots) | {
            name: None for name in map(str.lower, other_names) if name in defined_names
        }
        view = unblock_signs(grammar, self.model.blocked_signs)
        self.relaxed = Realiser(view, list(root_names), generics=BorrowedEntries(view))
        self.beam = stages.create_beam_for(self.relaxed, RelaxedBeamStage) if stages else None
        self.joiner = FragmentJoiner(self.relaxed, self.model)
        self.variants = EntryVariants(grammar)

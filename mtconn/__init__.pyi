from .alignment.bitext import Bitext as Bitext
from .classifier.fine_tuning import FineTuning as FineTuning
from .classifier.recipes import RECIPES as RECIPES
from .classifier.training import Training as Training
from .classifier.training import score_model as score_model
from .corpora.labelled_corpus import LabelledCorpus as LabelledCorpus
from .errors import MtconnError as MtconnError
from .evaluation.changes import diff_translations as diff_translations
from .evaluation.checking import check_connectives as check_connectives
from .evaluation.comparison import Comparison as Comparison
from .evaluation.judging import score_judging_sheets as score_judging_sheets
from .evaluation.judging import write_judging_sheet as write_judging_sheet
from .evaluation.page import write_page as write_page
from .evaluation.report import evaluate as evaluate
from .evaluation.suspects import write_suspects as write_suspects
from .learning.learner import learn_model as learn_model
from .projection.evaluation import evaluate_projection as evaluate_projection
from .projection.evaluation import score_projected as score_projected
from .projection.labelling import project_labels as project_labels
from .projection.learning import train_projected as train_projected
from .projection.study import study_projection as study_projection
from .routing.router import combine as combine
from .routing.router import route as route
from .routing.tuning import tune as tune
from .spotting.baseline import BaselineTranslations as BaselineTranslations
from .spotting.corpus import spot_corpus as spot_corpus
from .tagging.corpus import build_corpus as build_corpus
from .tagging.decision import TagDecision as TagDecision
from .tagging.settings import Tagging as Tagging
from .tagging.stream import tag_file as tag_file
from .tagging.tagger import Tagger as Tagger

# isort: split
from .aliases import Baseline as Baseline
from .aliases import Label as Label
from .aliases import Treebank as Treebank

__version__: str

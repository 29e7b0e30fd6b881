from .experiment.run import run_experiment as run_experiment
from .stand_in import decode_file as decode_file
from .translation.pipeline import TaggedWord as TaggedWord
from .translation.translator import Translation as Translation
from .translation.translator import Translator as Translator
from .trial import try_document as try_document

from .experiment.run import run_experiment as run_experiment
from .stand_in import decode_file as decode_file
from .translation.translator import Translator as Translator
from .trial import try_document as try_document

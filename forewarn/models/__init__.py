"""forewarn's models. Each is a scikit-learn classifier that takes numbers, text and blanks."""

from forewarn.models.bayes_net import BayesNetClassifier
from forewarn.models.blend import BlendClassifier
from forewarn.models.boosting import BoostingClassifier
from forewarn.models.forest import ForestClassifier
from forewarn.models.fusion import FusionClassifier
from forewarn.models.fuzzy_hoeffding import FuzzyHoeffdingClassifier
from forewarn.models.gra import GRAClassifier
from forewarn.models.graft import GraftClassifier
from forewarn.models.hoeffding import HoeffdingClassifier
from forewarn.models.kbann import KBANNClassifier
from forewarn.models.knn import KNNClassifier
from forewarn.models.logistic import LogisticClassifier
from forewarn.models.network import NetworkClassifier
from forewarn.models.ripper import RipperClassifier
from forewarn.models.safeguard import KNNGRAClassifier, SafeguardClassifier
from forewarn.models.synthetic import SyntheticTrainedClassifier
from forewarn.models.tree import TreeClassifier

__all__ = [
    "BayesNetClassifier",
    "BlendClassifier",
    "BoostingClassifier",
    "ForestClassifier",
    "FusionClassifier",
    "FuzzyHoeffdingClassifier",
    "GRAClassifier",
    "GraftClassifier",
    "HoeffdingClassifier",
    "KBANNClassifier",
    "KNNClassifier",
    "KNNGRAClassifier",
    "LogisticClassifier",
    "NetworkClassifier",
    "RipperClassifier",
    "SafeguardClassifier",
    "SyntheticTrainedClassifier",
    "TreeClassifier",
]

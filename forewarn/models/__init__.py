"""forewarn's models. Each is a scikit-learn classifier that takes numbers, text and blanks."""

from forewarn.models.bayes_net import BayesNetClassifier
from forewarn.models.blend import BlendClassifier
from forewarn.models.fusion import FusionClassifier
from forewarn.models.graft import GraftClassifier
from forewarn.models.kbann import KBANNClassifier
from forewarn.models.logistic import LogisticClassifier
from forewarn.models.neighbours.gra import GRAClassifier
from forewarn.models.neighbours.knn import KNNClassifier
from forewarn.models.networks.dnn import NetworkClassifier
from forewarn.models.ripper import RipperClassifier
from forewarn.models.safeguard import KNNGRAClassifier, SafeguardClassifier
from forewarn.models.streams.fuzzy_hoeffding import FuzzyHoeffdingClassifier
from forewarn.models.streams.hoeffding import HoeffdingClassifier
from forewarn.models.synthetic import SyntheticTrainedClassifier
from forewarn.models.trees.boosting import BoostingClassifier
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.models.trees.forest import ForestClassifier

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

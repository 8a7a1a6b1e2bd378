//! Utterance spaces: words and constructions in one vector (Karlgren).

recipe: default.v1
assistant_id: restaurant_bot
language: en

pipeline:
- name: WhitespaceTokenizer
- name: rasa_kbmem.KBEntityFeaturizer
  knowledge_base: kb/restaurants.csv
- name: CountVectorsFeaturizer
- name: CountVectorsFeaturizer
  analyzer: char_wb
  min_ngram: 3
  max_ngram: 4
- name: LogisticRegressionClassifier
- name: FallbackClassifier
  threshold: 0.3
  ambiguity_threshold: 0.0

policies:
- name: RulePolicy
- name: rasa_kbmem.KBMemPolicy
  knowledge_base: kb/restaurants.csv

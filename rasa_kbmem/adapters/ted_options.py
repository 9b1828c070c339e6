"""Options that a config for TEDPolicy may hold. They tune TED's own network, so they are passed over."""

TED_ONLY = frozenset(
    """
    BILOU_flag batch_size batch_strategy checkpoint_model concat_dimension connection_density
    constrain_similarities dense_dimension drop_rate drop_rate_attention drop_rate_dialogue drop_rate_label
    e2e_confidence_threshold embedding_dimension encoding_dimension entity_recognition
    evaluate_every_number_of_epochs evaluate_on_number_of_examples featurizer featurizers
    finetuning_epoch_fraction hidden_layers_sizes learning_rate loss_type max_history max_relative_position
    maximum_negative_similarity maximum_positive_similarity model_confidence negative_margin_scale
    number_of_attention_heads number_of_negative_examples number_of_transformer_layers ranking_length
    regularization_constant renormalize_confidences scale_loss similarity_type split_entities_by_comma
    tensorboard_log_directory tensorboard_log_level transformer_size unidirectional_encoder
    use_dense_input_dropout use_key_relative_attention use_masked_language_model
    use_maximum_negative_similarity use_sparse_input_dropout use_value_relative_attention weight_sparsity
    """.split()  # noqa: SIM905
)

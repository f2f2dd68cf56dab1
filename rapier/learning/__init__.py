"""The learners. Each has `learn(data: TrainingSet, options: Options) -> Learned`."""

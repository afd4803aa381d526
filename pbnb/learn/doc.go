// Package learn is the contract between pbnb and a learner, its own or yours.
//
// A fit runs one way:
//
//	table + payoffs → Problem → Trainer.Train → Result → policy → certificates → Fit
//
// pbnb checks the table, sets the holdout aside, and hands the other rows to a
// [Trainer] as a [Problem]. The trainer returns a [Result], whose [Voter] decides
// on any rows. Scoring, certifying, comparing and drawing are then the same for
// every learner.
//
// To try an idea of your own, write a Trainer and give it to pbnb.Custom. If
// there is nothing to learn, as with a scorecard or a model that was trained
// elsewhere, a [DecisionFunc] or a [ProbabilityFunc] is a trainer already.
// Package learntest checks a learner against the contract.
package learn

// Package eval measures an agent on cases with known answers.
//
// A [Runner] asks each [Case] and grades the answer by code: its rows against
// the gold query's, its citations against the evidence, and whether it asked
// back or declined when it should. A [Judge] may add a model's opinion, which
// never changes a verdict. A [Report] adds the results up, and a [Journal] keeps
// them, so that a run can be continued or graded again.
package eval

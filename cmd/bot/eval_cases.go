package main

import (
	"errors"
	"fmt"
	"slices"

	"footnote/eval"
)

// caseFlags choose the cases of an evaluation.
type caseFlags struct {
	Cases  []string `arg:"" optional:"" help:"Files that hold one case a line, as JSON. With none, the demo's suite runs."`
	Tier   []string `help:"Run only these tiers." placeholder:"TIER"`
	Split  string   `help:"Run only this split, and the unanswerable cases." placeholder:"SPLIT"`
	Sample []int    `help:"Draw this many cases from each file, or a number for each file in turn." placeholder:"N"`
	Seed   uint64   `help:"Draw the sample with this seed." default:"1"`
}

// read returns all the cases in the files, and the chosen ones.
func (f caseFlags) read() (all, chosen []eval.Case, err error) {
	if len(f.Sample) > 1 && len(f.Sample) != len(f.Cases) || slices.ContainsFunc(f.Sample, func(n int) bool { return n < 1 }) {
		return nil, nil, fmt.Errorf("--sample takes one number above 0, or one for each of the %d files", len(f.Cases))
	}
	for i, path := range f.Cases {
		cases, err := eval.ReadCases(path)
		if err != nil {
			return nil, nil, err
		}
		all, chosen = append(all, cases...), append(chosen, f.choose(cases, i)...)
	}
	if len(f.Cases) == 0 {
		return eval.DemoCases(), f.choose(eval.DemoCases(), 0), nil
	}
	if len(chosen) == 0 {
		return nil, nil, errors.New("no case is in that tier or split")
	}
	return all, chosen, nil
}

// choose picks among the cases of the file at the given place.
func (f caseFlags) choose(cases []eval.Case, file int) []eval.Case {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c eval.Case) bool {
		return len(f.Tier) > 0 && !slices.Contains(f.Tier, c.Tier) || f.Split != "" && c.Split != f.Split && c.Route != "unanswerable"
	})
	if len(f.Sample) == 0 {
		return cases
	}
	return eval.Sample(cases, f.Sample[min(file, len(f.Sample)-1)], f.Seed)
}

package main

import (
	"cmp"
	"fmt"
	"maps"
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
		all = eval.DemoCases()
		chosen = f.choose(all, 0)
	}
	if err := f.checkSplit(all); err != nil {
		return nil, nil, err
	}
	if len(chosen) == 0 {
		return nil, nil, fmt.Errorf("no case is in that tier or split; the tiers are %q", labels(all, tierOf))
	}
	return all, chosen, nil
}

// checkSplit catches a misspelt split, which would leave only the unanswerable
// cases, and so an accuracy that proves nothing.
func (f caseFlags) checkSplit(all []eval.Case) error {
	splits := labels(all, func(c eval.Case) string { return c.Split })
	if f.Split == "" || slices.Contains(splits, f.Split) || !slices.ContainsFunc(all, answerable) {
		return nil
	}
	return fmt.Errorf("no case is in the split %.40q; the splits are %q", f.Split, splits)
}

func answerable(c eval.Case) bool { return c.Route != "unanswerable" }

// tierOf names a case's tier as the report does.
func tierOf(c eval.Case) string { return cmp.Or(c.Tier, c.Route) }

// labels lists the different labels that cases have.
func labels(cases []eval.Case, of func(eval.Case) string) []string {
	found := map[string]bool{}
	for _, c := range cases {
		found[of(c)] = true
	}
	delete(found, "")
	return slices.Sorted(maps.Keys(found))
}

// choose picks among the cases of the file at the given place.
func (f caseFlags) choose(cases []eval.Case, file int) []eval.Case {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c eval.Case) bool {
		return len(f.Tier) > 0 && !slices.Contains(f.Tier, tierOf(c)) || f.Split != "" && c.Split != f.Split && answerable(c)
	})
	if len(f.Sample) == 0 {
		return cases
	}
	return eval.Sample(cases, f.Sample[min(file, len(f.Sample)-1)], f.Seed)
}

package plan

import (
	"slices"
)

// A rule returns a node with the same result as n, or nil if it does not apply. N's inputs are already rewritten.
type rule func(a *Analysis, n Node) Node

// Rewrite returns a plan with the same result as n that is cheaper to run.
func (a *Analysis) Rewrite(n Node) Node {
	r := rewriter{Analysis: a, done: map[Node]Node{}, rules: []rule{
		mergeFilters, raiseEvery, limitRanks, filterJoin, lowerFilter, lowerCompute,
		lowerJoinCondition, avoidCrossProduct, lookUpBeforeWindow, raiseReport, reduceWindow,
	}}
	return r.rewrite(n)
}

type rewriter struct {
	*Analysis
	rules []rule
	done  map[Node]Node
}

func (r *rewriter) rewrite(original Node) Node {
	if n, ok := r.done[original]; ok {
		return n
	}
	n, inputs := original, slices.Clone(original.Inputs())
	for i := range inputs {
		inputs[i] = r.rewrite(inputs[i])
	}
	if !slices.Equal(inputs, n.Inputs()) {
		n = With(n, inputs...)
	}
	for _, rule := range r.rules {
		if better := rule(r.Analysis, n); better != nil {
			n = r.rewrite(better)
			break
		}
	}
	r.done[original], r.done[n] = n, n
	return n
}

func split[T any](all []T, test func(T) bool) (passing, failing []T) {
	for _, x := range all {
		if test(x) {
			passing = append(passing, x)
		} else {
			failing = append(failing, x)
		}
	}
	return passing, failing
}

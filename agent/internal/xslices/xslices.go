// Package xslices has what package slices lacks. Nothing here changes the list
// that it is given, which others may share.
package xslices

import (
	"cmp"
	"slices"
)

// Append returns list followed by more.
func Append[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// AppendMissing returns list followed by those of more that it lacks.
func AppendMissing[T comparable](list []T, more ...T) []T {
	list = slices.Clip(list)
	for _, element := range more {
		if !slices.Contains(list, element) {
			list = append(list, element)
		}
	}
	return list
}

// Map returns each element converted.
func Map[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, element := range list {
		converted[i] = convert(element)
	}
	return converted
}

// All reports whether every element fits.
func All[T any](list []T, fits func(T) bool) bool {
	return !slices.ContainsFunc(list, func(element T) bool { return !fits(element) })
}

// Subset reports whether whole holds every element of part.
func Subset[T comparable](part, whole []T) bool {
	return All(part, func(element T) bool { return slices.Contains(whole, element) })
}

// SameSet reports whether a and b hold the same elements, in any order and number.
func SameSet[T comparable](a, b []T) bool { return Subset(a, b) && Subset(b, a) }

// SortedSet returns the different elements of list, in order.
func SortedSet[T cmp.Ordered](list []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(list)))
}

// First returns the first element that fits, or nil.
func First[T any](list []*T, fits func(*T) bool) *T {
	if i := slices.IndexFunc(list, fits); i >= 0 {
		return list[i]
	}
	return nil
}

// Only returns the one element that fits, or nil when none or several do.
func Only[T any](list []*T, fits func(*T) bool) (found *T) {
	for _, element := range list {
		if fits(element) {
			if found != nil {
				return nil
			}
			found = element
		}
	}
	return found
}

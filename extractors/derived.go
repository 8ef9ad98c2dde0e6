package extractors

import "reflect"

// Derived returns what compute makes of f. It is computed once for each type T, and lives as long as f.
func Derived[T any](f *File, compute func(*File) *T) *T {
	key := reflect.TypeFor[T]()
	value, known := f.derived.Load(key)
	if !known {
		value, _ = f.derived.LoadOrStore(key, compute(f))
	}
	return value.(*T)
}

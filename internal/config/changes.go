package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// Stamp changes when a file that Load reads does.
func (f Flags) Stamp() string {
	path := cmp.Or(f.File, defaultFile)
	var stamp strings.Builder
	for _, file := range []string{path, filepath.Join(filepath.Dir(path), ".env")} {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprint(&stamp, info.Size(), info.ModTime().UnixNano())
		}
		stamp.WriteByte(';')
	}
	return stamp.String()
}

// ChangedKeys names the keys whose values differ in other, such as "model.name".
func (c *Config) ChangedKeys(other *Config) []string {
	return changedKeys("", reflect.ValueOf(*c), reflect.ValueOf(*other))
}

func changedKeys(key string, a, b reflect.Value) (keys []string) {
	if a.Kind() != reflect.Struct {
		if reflect.DeepEqual(a.Interface(), b.Interface()) {
			return nil
		}
		return []string{key}
	}
	for field := range a.Type().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name != "-" && field.IsExported() {
			keys = append(keys, changedKeys(strings.Trim(key+"."+name, "."), a.FieldByIndex(field.Index), b.FieldByIndex(field.Index))...)
		}
	}
	return keys
}

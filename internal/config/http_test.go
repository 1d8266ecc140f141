package config

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A new key, token or URL fails this test until Secrets knows of it.
func TestSecretsCoversEverySetting(t *testing.T) {
	secret, address := regexp.MustCompile(`(^|_)(key|token|secret|password)$`), regexp.MustCompile(`(url|endpoint)$`)
	var planted []string
	var plant func(v reflect.Value, path, key string)
	plant = func(v reflect.Value, path, key string) {
		switch kind := v.Kind(); {
		case kind == reflect.Struct:
			for field, value := range v.Fields() {
				if key := field.Tag.Get("yaml"); key != "-" && field.IsExported() {
					plant(value, path+"."+field.Name, key)
				}
			}
		case kind == reflect.Slice:
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			plant(v.Index(0), path, key)
		case kind != reflect.String, path == ".Documents.BaseURL": // that one is published, and may hold no password
		case secret.MatchString(key):
			v.SetString(path)
			planted = append(planted, path)
		case address.MatchString(key):
			v.SetString("x://me:" + path + "@host")
			planted = append(planted, path)
		}
	}
	var c Config
	plant(reflect.ValueOf(&c).Elem(), "", "")
	if len(planted) < 20 {
		t.Errorf("only %v were found", planted)
	}
	for _, path := range planted {
		if !slices.Contains(c.Secrets(), path) {
			t.Errorf("Secrets leaves out %s", path)
		}
	}
}

func TestTokens(t *testing.T) {
	load := func(tokens string) (*Config, error) {
		c, document, err := decode("http: {tokens: "+tokens+"}", nil)
		if err != nil {
			return nil, err
		}
		return c, c.complete(t.TempDir(), document, Flags{})
	}
	c, err := load(`[{token: ""}, {token: " Bearer one "}, {token: two, name: ci, role: admin}, {token: three, name: ci, role: admin}]`)
	if err != nil {
		t.Fatal(err)
	}
	if got := c.HTTP.Tokens; len(got) != 3 || got[0].Token != "one" || got[0].Role != "analyst" || !strings.HasPrefix(got[0].Name, "token-") {
		t.Errorf("got %+v", got)
	}
	for tokens, says := range map[string]string{
		`[{token: a}, {token: a, role: admin}]`:                   "repeats an earlier token",
		`[{token: a, name: x}, {token: b, name: x, role: admin}]`: "a second role",
		`[{token: a, name: x/y}]`:                                 "letters, digits",
		`[{token: a, role: boss}]`:                                `no role "boss"`,
	} {
		if _, err := load(tokens); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: %v", tokens, err)
		}
	}
}

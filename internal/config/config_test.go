package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/internal/testkit/testenv"
)

// load reads text and dotenv from a new folder, which is not the working one.
func load(t *testing.T, text, dotenv string, flags Flags) (*Config, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{"config.yaml": text, ".env": dotenv} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flags.File = filepath.Join(dir, "config.yaml")
	return Load(flags)
}

func mustLoad(t *testing.T, text, dotenv string, flags Flags) *Config {
	t.Helper()
	c, err := load(t, text, dotenv, flags)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCommittedFileServesTheDemo(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(testenv.Root(), name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	if c := mustLoad(t, read("config.yaml"), read(".env.example"), Flags{}); !c.Demo || c.Model.On() || c.Embedding.On() {
		t.Errorf("%+v", c)
	}
	if mustLoad(t, "databases: []", "", Flags{}).Demo {
		t.Error("the demo serves though a list is declared")
	}
}

func TestVariablesStayText(t *testing.T) {
	t.Setenv("TEST_ROWS", "7")
	c := mustLoad(t, "\uFEFFmodel: {api_key: ${TEST_KEY}, name: \"${TEST_UNSET:-small}\"} # ${UNUSED}\r\nlimits:\r\n  rows: ${TEST_ROWS}\r\n  query_timeout: ${TEST_UNSET}\r\nslack: {signing_secret: \"${TEST_NULL}\", bot_token: x}",
		"# note\r\nexport TEST_KEY = 'a: $b, #c}' # why\r\nTEST_ROWS=9\nTEST_NULL=null # odd\n", Flags{})
	if c.Model.APIKey != "a: $b, #c}" || c.Model.Name != "small" || c.Limits.Rows != 7 || c.Limits.QueryTimeout != 10*time.Second || c.Slack.SigningSecret != "null" {
		t.Errorf("%+v %+v %+v", c.Model, c.Limits, c.Slack)
	}
}

func TestAVariableNeedsItsBraces(t *testing.T) {
	for _, text := range []string{"http: {tokens: [{token: $TEST_SET}]}", "store: {url: 'postgres://u:$TEST_SET@db/x'}"} {
		if _, err := load(t, text, "TEST_SET=x", Flags{}); err == nil || !strings.Contains(err.Error(), "line 1: write $TEST_SET with braces, as ${TEST_SET}") {
			t.Errorf("%q: %v", text, err)
		}
	}
	c := mustLoad(t, "model: {api_key: $TEST_UNSET}\njudge: {api_key: '${TEST_SET}'}", "TEST_SET=$TEST_SET", Flags{})
	if c.Model.APIKey != "$TEST_UNSET" || c.Judge.APIKey != "$TEST_SET" {
		t.Errorf("%q, %q", c.Model.APIKey, c.Judge.APIKey)
	}
}

func TestMistakesAreNamedWithoutSecrets(t *testing.T) {
	for text, want := range map[string]string{
		"model:\n  api_key: hunter2\n  naame: x":       `line 3: unknown key "naame" in model; did you mean "name"?`,
		"model: {api_key:hunter2}":                     `line 1: put a space after "api_key:"`,
		"limits:\n  rows: hunter2":                     "line 2: limits.rows must be a whole number",
		"limits:\n  rows: \"3\"":                       "without quotes",
		"data_dir:\u00a0a\ncatalog_dir: b":             "line 1: a no-break space",
		"```yaml\ndata_dir: a\n```":                    "line 1: remove the ```",
		"databases: [{location: a.sqlite}]":            `unknown key "location" in databases; the keys there are`,
		"limits:\n  query_timeout: 10":                 "line 2: limits.query_timeout must be a time with its unit",
		"limits: {rows: 0}":                            "limits.rows is 0; set it between 1 and",
		"model:\n\tapi_key: hunter2":                   "line 2: ",
		"time_zone: UTC\ntime_zone: UTC":               "already set on line 1",
		"fiscal_year_start: 13":                        `fiscal_year_start is "13"`,
		"week_start: 7":                                `week_start is "7"; write a day`,
		"time_zone: Mars":                              `time_zone "Mars" is unknown`,
		"databases:\n  - {name: a, url: ${TEST_NONE}}": "database a has no url",
		"databases: [{url: a.db}, {url: x/a.db}]":      `two databases are named "a"`,
		"databases: [{url: 'u:hunter2@tcp(db)/x'}]":    "database 1 looks like a connection string",
		"databases: [{url: 'Server=a;Pwd=hunter2'}]":   "database 1 looks like a connection string",
		"documents: [reports]":                         `documents must hold keys with values, as in "path: ..."`,
		"access: {default_role: boss}":                 `there is no role "boss"`,
		"access:\n  roles:\n    x: {deny: [payroll]}":  `line 3: role x: "payroll" is not a pattern`,
		"store: {url: 'mysql://u:hunter2@db/x'}":       "store.url must start with postgres://",
		"feedback: {approve: ':thumbsup:'}":            "under both feedback.up and feedback.approve",
		"feedback: {review_channel: '#review'}":        "give a channel's id",
		"model: {base_url: hunter2}":                   "model.base_url is not a web address",
	} {
		if _, err := load(t, text, "", Flags{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestRolesKeepTheirOrderAndDefaults(t *testing.T) {
	c := mustLoad(t, `access:
  roles:
    support: {members: ["slack:U1"], allow: shop.customers.email}
    admin: {members: ["slack:U1", "slack:U2"], verify: false}`, "", Flags{})
	for id, want := range map[string]string{"slack:U1": "support", "slack:U2": "admin", "slack:U3": "analyst"} {
		if who, _ := c.Directory.Person(id); who.Roles()[0] != want {
			t.Errorf("%s has the role %v", id, who.Roles())
		}
	}
	if admin, _ := c.Directory.Role(access.AdminRole); !admin.Sensitive || admin.Verify {
		t.Errorf("%+v", admin)
	}
}

func TestFlagsReplaceSourcesButKeepNamesAndRights(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	c := mustLoad(t, "databases: [{name: shop, url: '"+dir+"/a.sqlite'}, {url: other.csv}]\ndocuments: [{path: '"+dir+"/hr', roles: [admin]}]", "", Flags{
		Databases: []string{dir + "/a.sqlite", "postgres://u:p@db.example/sales", "x/shop.csv"},
		Documents: []string{dir + "/hr/pay.pdf"},
	})
	var names []string
	for _, db := range c.Databases {
		names = append(names, db.Name)
	}
	if !slices.Equal(names, []string{"shop", "sales", "shop_2"}) || len(c.Documents) != 1 || !slices.Equal(c.Documents[0].Roles, []string{"admin"}) {
		t.Errorf("%v %+v", names, c.Documents)
	}
}

package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/schematest"
	"footnote/agent/internal/xslices"
	"footnote/internal/testkit/testenv"
)

const bakeryManifest = "testdata/dbt/manifest.json"

// testBakery reads a manifest that dbt itself wrote.
func testBakery(t *testing.T, s server) {
	manifest, err := filepath.Abs(bakeryManifest)
	if err != nil {
		t.Fatal(err)
	}
	db := s.fixture(t, "bakery")
	db.Catalog = writeCatalog(t, fmt.Sprintf("dbt: %q\nschemas: {hidden: [dbt_*]}\n", manifest))
	b := startBot(t, Options{Databases: []Database{db}})
	for question, want := range map[string]string{
		"How many orders are there?":           "4",
		"How many stg_till__orders are there?": "2",
		"Revenue by town":                      "York 50.00; Ely 10.00",
		"Takings last month":                   "10.00",
		"Basket size":                          "15",
		"Royalty":                              "6",
		"Local spend":                          "15.00",
		"Debt":                                 "7",
		"Repayments":                           "6",
		"How fresh are orders?":                "2025-05-14T00:00:00",
	} {
		same(t, question, b.ask(question).rows(), want)
	}
	b.ask("How is revenue defined?").is(Answered).says("From dbt", "status = 'paid'", "What paid orders brought in [1]")
	b.ask("How is spend defined?").is(NoData).says("no definition", "the metric local spend")
	b.ask("What does running takings mean?").is(Answered).says("All order totals up to a day")
	b.ask("Which table has churn?").is(Answered).says("dw_marts.dim_customers has the column is_churned", "90 days")
	b.ask("Which table has the oven?").is(Answered).says("raw.orders")
	b.ask("How many experiments are there?").is(NoData)

	if _, err := b.WriteCatalog(t.Context(), "bakery"); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(db.Catalog)
	lacks(t, string(written), "fct_orders", "experiments")
	mistakes, err := b.CheckCatalog(t.Context(), "bakery")
	if len(mistakes) > 0 || err != nil {
		t.Error(mistakes, err)
	}
}

func TestManifestThatCannotBeUsedSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/catalog/v1.json"}, "nodes": {}}`: "not a manifest",
		`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}, "nodes": {`: "cut short",
	} {
		db := fixture(t, "shop")
		db.Catalog = writeCatalog(t, fmt.Sprintf("version: 1\ndbt: %q", writeFile(t, "manifest.json", text)))
		_, err := New(Options{Databases: []Database{db}})
		contains(t, fmt.Sprint(err), "line 2", want)
	}
}

// A warehouse is generated with 100 marts, and 500 tables that could be taken for them.
type warehouse struct {
	random *rand.Rand
	script strings.Builder
	// manifest starts as dbt's own, whose nodes are the patterns for new ones.
	manifest, patterns map[string]any
	tables             int
	marts              []*mart
}

type mart struct {
	// subject is what people call its rows, and source what the raw table does.
	subject, source, schema, name string
	kind, figure, date, meaning   string
	parent                        *mart
}

func (m *mart) id() string     { return m.schema + "." + m.name }
func (m *mart) spoken() string { return strings.ReplaceAll(m.subject, "_", " ") }

func pick[T any](random *rand.Rand, list []T) T { return list[random.IntN(len(list))] }

func generateWarehouse(t *testing.T, seed uint64) *warehouse {
	w := &warehouse{random: rand.New(rand.NewPCG(seed, 600))}
	text, err := os.ReadFile(bakeryManifest)
	if err := cmp.Or(err, json.Unmarshal(text, &w.manifest)); err != nil {
		t.Fatal(err)
	}
	w.patterns = w.manifest["nodes"].(map[string]any)
	maps.Copy(w.patterns, w.manifest["sources"].(map[string]any))
	for _, key := range []string{"nodes", "sources", "metrics", "semantic_models", "parent_map", "child_map"} {
		w.manifest[key] = map[string]any{}
	}
	schemas, people := strings.Fields("finance product operations growth"), strings.Fields("dbt_ana dbt_lee jsmith mkhan sandbox team_bi")
	for _, schema := range slices.Concat(schemas, people, []string{"landing", "prep"}) {
		fmt.Fprintf(&w.script, "CREATE SCHEMA %s;", schema)
	}
	things := strings.Fields(`customer product supplier store employee campaign carrier warehouse plan vendor partner device vehicle driver course
		tenant hotel contract coupon project machine branch agent patient student channel brand depot merchant advertiser`)
	events := strings.Fields(`order payment refund invoice shipment ticket session subscription booking claim visit lesson trip review quote
		payout transfer inspection repair signup download call survey incident expense reservation purchase renewal donation audit
		order_item invoice_line ticket_comment web_session app_session support_call sales_call purchase_order work_order payment_attempt
		shipment_event trial lead upgrade cancellation complaint appointment enrolment rental bid click impression alert outage deployment
		loan deposit withdrawal timesheet interview offer referral gift_card chargeback stock_transfer product_review store_visit
		email_send price_change contract_renewal`)
	meanings := strings.Fields(`escrow goodwill royalties warranty freight customs loyalty sponsorship franchise overtime`)
	for i, subject := range slices.Concat(things, events) {
		m := &mart{
			subject: subject, source: subject + "s", schema: pick(w.random, schemas), name: "dim_" + subject + "s",
			kind: pick(w.random, []string{"segment", "category", "tier", "region"}), date: pick(w.random, []string{"created_at", "occurred_at"}),
			figure: pick(w.random, []string{"amount", "cost", "quantity", "duration", "score"}),
		}
		if i >= len(things) {
			m.name, m.parent = "fct_"+subject+"s", w.marts[w.random.IntN(len(things))]
		}
		switch i % 10 {
		case 0:
			m.meaning = meanings[i/10]
		case 3:
			m.name = subject + "s"
		case 5:
			m.source = subject + "_records"
		}
		w.add(m)
	}
	for made := map[string]bool{}; w.tables < 600; {
		m := pick(w.random, w.marts)
		name := pick(w.random, people) + "." + pick(w.random, []string{
			m.name, m.name, m.subject + "s", m.name + "_v2", m.name + "_bak_2024", "my_" + m.subject + "s", m.subject + "_analysis", "stg_app__" + m.source,
		})
		if !made[name] {
			made[name] = true
			w.copy(name, m)
		}
	}
	return w
}

func (w *warehouse) copy(name string, of *mart) {
	w.tables++
	fmt.Fprintf(&w.script, "CREATE TABLE %s AS SELECT * FROM %s;\n", name, of.id())
}

func (w *warehouse) add(m *mart) {
	w.marts, w.tables = append(w.marts, m), w.tables+1
	own := fmt.Sprintf("'%s ' || i AS %s_name", m.spoken(), m.subject)
	if m.parent != nil {
		own = fmt.Sprintf("1 + i %% 20 AS %s_id", m.parent.subject)
	}
	fmt.Fprintf(&w.script, `CREATE TABLE %s AS SELECT i AS %s_id, %s, (ARRAY['open', 'closed', 'pending'])[1 + i %% 3] AS status,
		(ARRAY['North', 'Premium', 'Retail'])[1 + i %% 3] AS %s, i * 1.5 AS %s, TIMESTAMP '2025-05-14' - i * INTERVAL '9 days' AS %s FROM generate_series(1, 50) i;`,
		m.id(), m.subject, own, m.kind, m.figure, m.date)

	w.copy("landing."+m.source, m)
	w.node("sources", "source.bakery.till.orders", "source.bakery.app."+m.source, map[string]any{"schema": "landing", "name": m.source, "identifier": m.source})
	w.copy("prep.stg_app__"+m.source, m)
	w.model("staging", "prep", "stg_app__"+m.source, "One row for each "+m.spoken()+", renamed and typed.")
	if len(w.marts)%2 == 0 {
		w.copy("prep.int_"+m.subject+"s_joined", m)
		w.model("intermediate", "prep", "int_"+m.subject+"s_joined", "Each "+m.spoken()+" with its "+m.kind+".")
	}
	description := "One row for each " + m.spoken() + "."
	if m.meaning != "" {
		description += " Also used for " + m.meaning + "."
	}
	id := w.model("marts", m.schema, m.name, description)
	w.test("unique", id, m.subject+"_id", map[string]any{}, id)
	if m.parent != nil && len(w.marts)%2 == 0 { // the other joins must be inferred
		key := m.parent.subject + "_id"
		w.test("relationships", id, key, map[string]any{"field": key, "to": "ref('" + m.parent.name + "')"}, "model.bakery."+m.parent.name, id)
	}
}

func (w *warehouse) node(section, pattern, id string, fields map[string]any) {
	node := maps.Clone(w.patterns[pattern].(map[string]any))
	maps.Copy(node, fields)
	node["unique_id"], w.manifest[section].(map[string]any)[id] = id, node
}

func (w *warehouse) model(folder, schema, name, description string) (id string) {
	id = "model.bakery." + name
	w.node("nodes", "model.bakery.fct_credit", id, map[string]any{"schema": schema, "name": name, "alias": name, "description": description, "fqn": []string{"bakery", folder, name}})
	return id
}

func (w *warehouse) test(name, model, column string, arguments map[string]any, parents ...string) {
	ids := slices.Sorted(maps.Keys(w.patterns))
	arguments["column_name"] = column
	w.node("nodes", ids[slices.IndexFunc(ids, func(id string) bool { return strings.HasPrefix(id, "test.") })], "test."+name+"."+model, map[string]any{
		"attached_node": model, "column_name": column, "depends_on": map[string]any{"nodes": parents}, "test_metadata": map[string]any{"name": name, "kwargs": arguments},
	})
}

// questions returns some about m, with the marts that each needs.
func (m *mart) questions() map[string][]*mart {
	fill := strings.NewReplacer("THING", m.spoken(), "KIND", m.kind, "FIGURE", m.figure, "MEANING", m.meaning)
	questions := map[string][]*mart{}
	for _, question := range []string{
		"How many THINGs are there?", "Average FIGURE of THINGs by KIND", "How many pending THINGs last month?",
		"What share of THINGs were closed in each quarter of last year?", "Has the median THING FIGURE gone up since March?",
	} {
		questions[fill.Replace(question)] = []*mart{m}
	}
	if m.meaning != "" {
		questions[fill.Replace("What is the trend in MEANING by KIND?")] = []*mart{m}
	}
	if m.parent != nil {
		questions[fill.Replace("Top 5 "+m.parent.spoken()+"s by number of THINGs")] = []*mart{m, m.parent}
		questions[fill.Replace("Which "+m.parent.spoken()+" had the biggest drop in THING FIGURE this year?")] = []*mart{m, m.parent}
	}
	return questions
}

// TestMeasureWarehouse counts a question as right if nothing is asked back, and
// the tables read, or shown to a model, include the marts it needs and no copy.
func TestMeasureWarehouse(t *testing.T) {
	testenv.OptIn(t, schematest.LongRuns)
	for seed, name := range []string{"studied", "held-out"} {
		t.Run(name, func(t *testing.T) { measureWarehouse(t, generateWarehouse(t, uint64(seed))) })
	}
}

func measureWarehouse(t *testing.T, w *warehouse) {
	db := startPostgres(t).create(t, "warehouse", w.script.String())
	manifest, err := json.Marshal(w.manifest)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(t.ArtifactDir(), "manifest.json"), manifest, 0o600)); err != nil {
		t.Fatal(err)
	}
	counts := schematest.Tally{}
	for variant, catalog := range map[string]string{
		"manifest":          fmt.Sprintf("dbt: %q", writeFile(t, "manifest.json", string(manifest))),
		"preferred schemas": "schemas: {preferred: [finance, product, operations, growth]}",
		"names alone":       "",
	} {
		db.Catalog = writeCatalog(t, catalog)
		b := startSampled(t, Options{Databases: []Database{db}})
		var times []time.Duration
		for _, m := range w.marts {
			for question, needed := range m.questions() {
				started := time.Now()
				routing, err := b.Route(t.Context(), Question{Text: question, Who: admin})
				times = append(times, time.Since(started))
				if err != nil {
					t.Fatal(err)
				}
				tables, how := chosenTables(b.ask(question).Answer, routing)
				if slices.ContainsFunc(needed, func(m *mart) bool { return !slices.Contains(tables, m.id()) }) ||
					slices.ContainsFunc(tables, func(id string) bool { return !slices.ContainsFunc(w.marts, func(m *mart) bool { return m.id() == id }) }) {
					if how = "wrong"; variant == "manifest" {
						t.Log(question, tables)
					}
				}
				counts.Add(variant, how)
			}
		}
		slices.Sort(times)
		t.Logf("%s: routing takes %v at the median", variant, times[len(times)/2])
	}
	t.Log(counts)
	schematest.AtLeast(t, "the mart is chosen", 1-schematest.Tally{"": counts["manifest"]}.Share("wrong", "right, direct", "right, for a model"), 0.95)
}

var tableInSQL = regexp.MustCompile(`(?:FROM|JOIN) (\w+\.\w+)`)

// chosenTables returns the tables that a direct answer read, or else those that routing chose.
func chosenTables(answer Answer, routing Routing) (ids []string, how string) {
	switch {
	case answer.Outcome == NeedsModel:
		return xslices.Map(routing.Tables, func(id string) string { return strings.TrimPrefix(id, "warehouse.") }), "right, for a model"
	case len(answer.Queries) > 0:
		for _, match := range tableInSQL.FindAllStringSubmatch(answer.Queries[0].SQL, -1) {
			ids = append(ids, match[1])
		}
		return ids, "right, direct"
	}
	return nil, ""
}

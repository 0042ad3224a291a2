package build

import "testing"

func TestPredecessor(t *testing.T) {
	db := func(name string) instance { return instance{name: name, chart: "db", release: "shop/" + name} }
	renamed := instance{name: "other", chart: "db", release: "shop/old"}
	for name, c := range map[string]struct {
		before, beside []instance
		want           string
	}{
		"itself":                {[]instance{db("old"), db("new")}, nil, "new"},
		"the one that leaves":   {[]instance{db("old"), db("stays")}, []instance{db("stays")}, "old"},
		"the same release":      {[]instance{db("old"), {"was", "db", "shop/new"}}, nil, "was"},
		"two that leave":        {[]instance{db("old"), db("older")}, nil, ""},
		"two that arrive":       {[]instance{db("old")}, []instance{db("other")}, ""},
		"another's release":     {[]instance{db("old")}, []instance{renamed}, ""},
		"another chart":         {[]instance{{"old", "cache", "shop/old"}}, nil, ""},
		"itself, another chart": {[]instance{{"new", "cache", "shop/new"}}, nil, ""},
		"another namespace":     {[]instance{{"old", "db", "blog/old"}}, nil, ""},
	} {
		if got := predecessor(db("new"), c.before, append(c.beside, db("new"))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

package inventory

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	certutil "k8s.io/client-go/util/cert"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/seeded"
)

const password = "hunter2hunter2"

// pair returns a certificate and its key, in base64.
var pair = sync.OnceValues(func() (string, string) {
	chain, key, err := certutil.GenerateSelfSignedCertKey("member.example.com", nil, nil)
	if err != nil {
		panic(err)
	}
	leaf, _ := pem.Decode(chain)
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(leaf)), base64.StdEncoding.EncodeToString(key)
})

// kubeconfig returns a good one, with each old text replaced by the new one that follows it.
func kubeconfig(oldNew ...string) string {
	cert, key := pair()
	text := strings.NewReplacer(oldNew...).Replace(`apiVersion: v1
kind: Config
current-context: main
contexts:
- {name: main, context: {cluster: prod, user: hub}}
clusters:
- name: prod
  cluster: {server: "https://member.example.com:6443", certificate-authority-data: CERT}
users:
- name: unused
  user: {exec: {command: aws}}
- name: hub
  user: {token: ` + password + `}
`)
	return strings.NewReplacer("CERT", cert, "KEY", key).Replace(text)
}

func TestKubeconfigsThatAreRefused(t *testing.T) {
	user := func(field string) string { return kubeconfig("token:", field+", token:") }
	cluster := func(field string) string { return kubeconfig("server:", field+", server:") }
	server := func(url string) string { return kubeconfig("https://member.example.com:6443", url) }
	for cause, text := range map[string]string{
		"has exec,":                     user("exec: {command: aws}"),
		"has auth-provider,":            user("auth-provider: {name: oidc, config: {id-token: " + password + "}}"),
		"has tokenFile,":                user("tokenFile: token"),
		"has client-certificate,":       user("client-certificate: tls.crt"),
		"has client-key,":               user("client-key: tls.key"),
		"a username or a password":      user("password: " + password),
		"impersonation":                 user("as-groups: [admins]"),
		"are not a pair":                user("client-certificate-data: CERT"),
		"not in base64:":                user("client-key-data: " + password + "!"),
		"has insecure-skip-tls-verify,": cluster("insecure-skip-tls-verify: true"),
		"has certificate-authority,":    cluster("certificate-authority: ca.crt"),
		"has proxy-url,":                cluster("proxy-url: 'http://me:" + password + "@proxy.example.com'"),
		"has the wrong type":            cluster("tls-server-name: [" + password + "]"),
		"not an https URL":              server("http://member.example.com"),
		"holds a login":                 server("https://me:" + password + "@member.example.com"),
		"--allow-loopback-sources":      server("https://[::ffff:127.0.0.1]:6443"),
		"link-local":                    server("https://[fe80::1]"),
		"no certificate-authority-data": kubeconfig(", certificate-authority-data: CERT", ""),
		"with no certificate":           kubeconfig("CERT", "KEY"),
		"no credentials":                kubeconfig(password, `""`),
		"on one line":                   kubeconfig(password, `"`+password+`\nHost: elsewhere"`),
		"none of its contexts":          kubeconfig("current-context: main", "current-context: other"),
		"none of its clusters":          kubeconfig("cluster: prod", "cluster: other"),
		"none of its users":             kubeconfig("user: hub", "user: other"),
		"line 13 of the kubeconfig":     kubeconfig(password, "*"+password),
		"2 documents":                   kubeconfig() + "---\n" + kubeconfig(),
		"base64 twice":                  base64.StdEncoding.EncodeToString([]byte(kubeconfig())),
		"is not a mapping":              "[" + password + "]",
	} {
		t.Run(cause, func(t *testing.T) {
			_, err := ParseKubeconfig([]byte(text), Options{})
			NewWithT(t).Expect(err).To(And(HaveField("Reason", v1alpha1.ReasonKubeconfigInvalid),
				MatchError(And(ContainSubstring(cause), Not(ContainSubstring(password))))))
		})
	}
}

func TestAKubeconfigMeansTheSameHoweverItIsSaved(t *testing.T) {
	g := NewWithT(t)
	clean, err := ParseKubeconfig([]byte(kubeconfig()), Options{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(clean.Config().BearerToken).To(Equal(password))
	g.Expect(fmt.Sprintf("%v %+v", clean, Cluster{Access: clean})).NotTo(ContainSubstring(password))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(kubeconfig())
	g.Expect(err).NotTo(HaveOccurred())
	for name, text := range map[string]string{
		"UTF-16":             wide,
		"BOM and CRLF":       "\ufeff" + kubeconfig("\n", "\r\n"),
		"empty documents":    "---\n# saved by hand\n---\n" + kubeconfig() + "---\n",
		"no current-context": kubeconfig("current-context: main\n", ""),
		"a block scalar":     kubeconfig(" {token: "+password+"}", "\n    token: |\n      "+password),
	} {
		g.Expect(ParseKubeconfig([]byte(text), Options{})).To(Equal(clean), name)
	}
}

func TestDigestsTellTheServerFromTheCredentials(t *testing.T) {
	g := NewWithT(t)
	before, _ := ParseKubeconfig([]byte(kubeconfig()), Options{})
	for _, c := range []struct {
		old, new                string
		sameEndpoint, sameLogin bool
	}{
		{password, "another", true, true},
		{"token: " + password, "client-certificate-data: CERT, client-key-data: KEY", true, false},
		{":6443", ":443", false, true},
		{"server:", "tls-server-name: kubernetes, server:", false, true},
	} {
		after, err := ParseKubeconfig([]byte(kubeconfig(c.old, c.new)), Options{})
		g.Expect(err).NotTo(HaveOccurred())
		same := []bool{after.Endpoint() == before.Endpoint(), after.Login() == before.Login()}
		g.Expect(same).To(HaveExactElements(c.sameEndpoint, c.sameLogin), c.new)
	}
}

func TestADamagedKubeconfigNeverShowsItsToken(t *testing.T) {
	good := kubeconfig()
	seeded.Check(t, func(t *rapid.T) {
		at := len(good) - rapid.IntRange(0, 120).Draw(t, "from the end")
		cut := rapid.IntRange(0, min(8, len(good)-at)).Draw(t, "cut")
		damage := rapid.StringOfN(rapid.RuneFrom([]rune("\n\t :{}[]*&!\"'#-,1\x00")), 0, 3, -1).Draw(t, "damage")
		access, err := ParseKubeconfig([]byte(good[:at]+damage+good[at+cut:]), Options{})
		if (access == nil) == (err == nil) || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Fatalf("got %v and %v", access, err)
		}
	})
}

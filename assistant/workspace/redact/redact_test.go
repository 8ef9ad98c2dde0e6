package redact

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	. "aiserve/assistant/workspace/workspacetest"
)

const (
	base62 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	base16 = "0123456789abcdef"
)

// generate makes keys at run time, so that no scanner takes this file for a leak.
func generate(random *rand.Rand, alphabet string, n int) string {
	key := make([]byte, n)
	for i := range key {
		key[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(key)
}

func masks(t *testing.T, setting, secret string) {
	t.Helper()
	masker, text := New([]byte("salt")), strings.ReplaceAll(setting, "§", secret)
	masked := masker.Mask(text)
	restored, unknown := masker.Restore(masked)
	if strings.Contains(masked, secret[len(secret)/2:]) || restored != text || len(unknown) > 0 || masker.Mask(masked) != masked {
		t.Errorf("%s\nbecame %s", text, masked)
	}
}

func TestKeysAreMaskedByTheirShape(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(4, 5))
	for range 200 {
		g := func(alphabet string, n int) string { return generate(random, alphabet, n) }
		for _, key := range []string{
			"ghp_" + g(base62, 36), "github_pat_" + g(base62, 22) + "_" + g(base62, 59), "glpat-" + g(base62, 20),
			"sk-" + g(base62, 48), "sk-" + g(base16, 32), "sk-ant-api03-" + g(base62+"-_", 95), "sk_live_" + g(base62, 24),
			"AKIA" + g("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16), "AIza" + g(base62+"-_", 35), "hf_" + g(base62[:52], 34),
			"xoxb-" + g(base16[:10], 12) + "-" + g(base16[:10], 12) + "-" + g(base62, 24), "SG." + g(base62, 22) + "." + g(base62, 43),
			"eyJ" + g(base62, 30) + ".eyJ" + g(base62, 60) + "." + g(base62, 43),
		} {
			masks(t, []string{"Why is § refused?", `x = "§"`, "密钥§无效", `"line\n§"`, "-H 'X-Thing: §'", "\x1b[01;31m§\x1b[m", "\x1b[K§", "?next=a%3D§"}[random.IntN(8)], key)
		}
	}
}

func TestValuesAreMaskedByTheirSetting(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(6, 7))
	for setting := range strings.SplitSeq(`api_key = "§"|apiKey: '§',|"client_secret": "§"|const token: string = "§";|authToken := "§"|`+
		"AWS_SECRET_ACCESS_KEY=§|aws_secret_access_key = §|  access_token: §|'token' => '§'|headers[\"X-Api-Key\"] = \"§\"|"+
		`Authorization: Bearer §|<apiKey>§</apiKey>|os.Setenv("API_TOKEN", "§")|https://x.test/a?api_key=§&b=1|--token §|`+
		`my api key is §, why?|NewToken("§")|{"name": "API_KEY", "value": "§"}|密钥是§|`+
		`"API_TOKEN=§\nDEBUG=1"|API_KEY ?= §|#define API_KEY "§"|key := []byte("§")|https://hooks.slack.com/services/T01/B02/§|https://§@git.test/a.git`, "|") {
		for range 50 {
			masks(t, setting, generate(random, base62, 40))
			masks(t, setting, generate(random, base16, 32))
		}
	}
	masks(t, "api_key: §\n", "xQMVE068Tvd15Rctu"+"TDXdInu68ZRrt2")
	for _, setting := range []string{
		"TOKEN = \\\n  '§'", "password: >-\n  §\n", " password:\n-    §\n", `let token: &'static str = "§";`, `apiKey={"§"}`,
		`token: process.env.TOKEN || "§"`, `API_KEY=${API_KEY:-§}`, `auth=("me", "§")`, `val token: String? = "§"`, `API_KEYS = ["§"]`,
		`password = """§"""`, `key = Buffer.from("§", "hex")`, `IDENTIFIED BY '§'`,
	} {
		t.Run(setting, func(t *testing.T) {
			masks(t, setting, generate(random, base62, 40))
		})
	}
	for setting := range strings.SplitSeq(`password = "§"|DB_PASSWORD=§|  password: §|"passwd": "§"|connect(password='§')|`+
		"- name: DB_PASSWORD\n  value: §|user.setPassword(\"§\")|my password is §|密码：§，对吗|mysql -u root -p§ shop|"+
		`"root:§@tcp(db:3306)/shop"|Uid=a;Pwd=§;|DBPASS=§|CREATE USER a WITH PASSWORD '§';|#define DB_PASSWORD "§"|--password §|machine a.test login me password §|sshpass -p § ssh a|docker login -u me -p §|`+
		`postgres://app:§@db.test/shop|Server=db;Password=§;|curl -u admin:§ x.test|SECRET_KEY = '§'`, "|") {
		for _, password := range []string{"hunter2x", "Tr0ub4dor!3", "s3cr3t-Pa55word"} {
			masks(t, setting, password)
		}
	}
	for _, setting := range []string{"  - DB_PASSWORD=§\r\n", "password: §\n", `password = "§"`, "postgres://app:§@db.test/shop"} {
		t.Run(setting, func(t *testing.T) {
			for _, password := range []string{"Xk9&2mQ!7pLz", "Xk9(2mQ,7pLz", "$k9{2mQ;7pLz", "aB3/x9Kq+Zr7"} {
				masks(t, setting, password)
			}
		})
	}
	masks(t, "ENV DB_PASSWORD §", "hunter2x")
	masks(t, "DB_PASSWORD=§", "my.pass.2024")
	masks(t, `password = "§"`, "correct-horse-battery-staple")
	masks(t, "password = \"§\"\nlogin(\"admin\", \"§\")", "hunter2x")
}

func TestPrivateKeysAreMaskedWholeOrInPart(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(8, 9))
	var lines []string
	for _, length := range []int{64, 64, 64, 12} {
		lines = append(lines, generate(random, base62+"+/", length))
	}
	for _, joint := range []string{"\n", `\n`, "\\n\" +\n\t\t\"", "\n+"} {
		t.Run(joint, func(t *testing.T) {
			t.Parallel()
			text := "-----BEGIN RSA PRIVATE" + " KEY-----" + joint + strings.Join(lines, joint) + joint + "-----END RSA PRIVATE KEY-----"
			masked := New(nil).Mask(text)
			Lacks(t, masked, lines...)
			Equal(t, strings.Count(masked, "\n"), strings.Count(text, "\n"))

			masker := New(nil)
			masker.Learn(text)
			Lacks(t, masker.Mask("[line 3]\n"+lines[1]+"\n"+lines[2]), lines...)
		})
	}
}

func TestOrdinaryCodeIsLeftAlone(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(`password = request.form["password"]
password: string;
{key: "name", commit: "da39a3ee5e6b4b0d3255bfef95601890afd80709"}
token = load(name); sum = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
// The password is sha256
// the password is required
getSecret("db-creds-2024")
setPassword(password2)
mysql -u root -p shop --protocol=tcp
// 密码 password 不能为空, 密钥: base64
Password: cfg.Password,
password = os.environ.get("DB_PASSWORD", "")
const ErrBadPassword = "invalid_password"
PASSWORD_FIELD = "user-password"
DB_PASSWORD=${DB_PASSWORD}
password: "{{ vault_password }}"
login(password=password2)
"password": "Enter your password"
api_key = "YOUR_API_KEY_GOES_HERE"
token = "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
token := scanner.NextTokenWithoutComments()
secret: Uint8Array
key = "user.preferences.notifications.email"
cacheKey = "9f86d081884c7d659a2feaa0c55ad015"
commit = "da39a3ee5e6b4b0d3255bfef95601890afd80709"
id = "123e4567-e89b-12d3-a456-426614174000"
"integrity": "sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="
key = tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
token_url = "https://login.example.com/oauth2/v2.0/token"
private_key_path = "/etc/ssl/private/server1.key"
class="sk-fading-circle-container-wrapper"
from hf_hub_download_utilities_module import x
postgres://user:password@localhost:5432/db
postgres://%s:%s@%s/db
if strings.HasPrefix(s, "-----BEGIN RSA PRIVATE KEY-----") { return parseTheKey(s) }
Authorization: Bearer ${token}
newSecret, keyUpdate.updateRequested
salted_hmac(salt, value, key, algorithm=self.algorithm)
order = ["old_password", "new_password1"]
pat: []byte("RIFF\x00\x00\x00\x00WEBPVP")
docker run -u 1000:1000 image
#define ERROR_INVALID_PASSWORD 0x80090320
Password: md5(pwB64[0]),
http://localhost:8080/aB3x9Kq/@scope/name
"user:password@tcp(localhost:3306)/db"
DB_PASSWORD=settings.DB_PASSWORD
`) {
		if masked := New(nil).Mask(line); masked != line {
			t.Errorf("%sbecame %s", line, masked)
		}
	}
}

func TestPlaceholdersDependOnTheValueAndTheSalt(t *testing.T) {
	t.Parallel()
	const text = `password = "hunter2x"`
	mine := New([]byte("mine")).Mask(text)
	Equal(t, New([]byte("mine")).Mask(text), mine)
	Lacks(t, New([]byte("theirs")).Mask(text), mine)
	_, unknown := New([]byte("mine")).Restore(mine)
	Equal(t, len(unknown), 1)
}

func FuzzMaskIsUndoneByRestore(f *testing.F) {
	f.Add("password = \"hunter2x\"\ncurl -u a:b1234567 https://u:p4ssw0rd@h/ BEGIN PRIVATE KEY\\")
	samples, err := txtar.ParseFile("testdata/passwords.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, sample := range samples.Files {
		f.Add(strings.ReplaceAll(string(sample.Data), "§", "walnut7"))
	}
	f.Fuzz(checkInvariants)
}

func checkInvariants(t *testing.T, text string) {
	masker := New(nil)
	masked := masker.Mask(text)
	if restored, _ := masker.Restore(masked); restored != text {
		t.Errorf("%q came back as %q", text, restored)
	}
	if again := masker.Mask(masked); again != masked || strings.Count(masked, "\n") != strings.Count(text, "\n") {
		t.Errorf("%q became %q, and then %q", text, masked, again)
	}
	masker.LearnEnv(text)
}

func TestSplicedSettingsAreMaskedOnceAndRestored(t *testing.T) {
	t.Parallel()
	raw, err := os.ReadFile("testdata/passwords.txtar")
	OK(t, err)
	samples, random := strings.ReplaceAll(string(raw), "§", "walnut7"), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text := ""
		for range 1 + random.IntN(5) {
			text += ahead(samples, random.IntN(len(samples)), random.IntN(80)) + generate(random, "\"'\\\n\r :={", random.IntN(2))
		}
		checkInvariants(t, text)
	}
}

func TestAPassphraseIsMaskedAndAMessageIsNot(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{`password = "§"`, `PASSPHRASE='§'`, `{"wifi_password": "§"}`} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			masks(t, setting, "gravel onion walked purple")
			for _, message := range []string{"Enter it here", "must not be empty", "mot de passe", "the one you chose"} {
				if text := strings.Replace(setting, "§", message, 1); New(nil).Mask(text) != text {
					t.Errorf("%s was masked", text)
				}
			}
		})
	}
}

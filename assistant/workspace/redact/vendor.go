package redact

import (
	"strings"
	"sync"
)

// vendorPrefixes start the keys that their issuers have made recognisable.
var vendorPrefixes = sync.OnceValue(func() *[256][]string {
	var byFirstByte [256][]string
	for prefix := range strings.FieldsSeq(`
		sk- sk_ sk_live_ sk_test_ sk-proj- rk_live_ rk_test_ rk_prod_ whsec_ gsk_ xai- pplx- r8_ hf_ api_org_ nvapi- tvly- pcsk_ lsv2_
		ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941
		xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxe- xoxe. xapp- AIza GOCSPX- ya29. ABSK bedrock-api-key- LTAI
		npm_ pypi- rubygems_ CLOJARS_ dckr_pat_ AKCp cmVmd sgp_ pul- pnu_ PMAK- rdme_ lin_api_ ntn_ ATATT figd_
		doo_v1_ dop_v1_ dor_v1_ fo1_ fm1a_ fm1r_ fm2_ HRKU- nfp_ sbp_ sb_secret_ pscale_ tskey- v1.0- hvs. hvb. sha256~ ops_eyJ
		dp.pt. dp.st. dt0c01. glc_ glsa_ eyJrIjoi sntrys_ sntryu_ NRAK- NRII- dapi SG. xkeysib- key- AGE-SECRET-KEY-
		shpat_ shpca_ shppa_ shpss_ shippo_ sq0atp- sq0csp- EAAA EAAC EAAM EZAK EZTK FLWSECK duffel_ p8e- fio-u- ico- tk-us-
		s-s4t2 sqp_ squ_ sqa_ tfp_ dnkey- AQVN sm_aat_ sm_pat_ sm_sat_ ZXlK pat. sat. API- A3-`) {
		byFirstByte[prefix[0]] = append(byFirstByte[prefix[0]], prefix)
	}
	return &byFirstByte
})

// vendorKey finds a key by its own shape, wherever it stands.
func vendorKey(text string, word span) span {
	name := word.in(text)
	if len(name) < shortestRandom && !startsWithAny(text[word.end:], ".+/=~:") {
		return span{} // most words
	}
	if awsKeyID(name) {
		return word
	}
	if word.start > 0 && text[word.start-1] == '+' && word.start > 1 && isAlnum(text[word.start-2]) {
		return span{} // inside base64 data
	}
	for _, prefix := range vendorPrefixes()[name[0]] {
		if !strings.HasPrefix(text[word.start:], prefix) {
			continue
		}
		// The start of a long key is enough to judge it by.
		head := keyAt(text[:min(len(text), word.end+reach)], word.start)
		inPath := len(name) >= len(prefix)+20 && !strings.ContainsAny(text[word.end:head.end], "+=") && strings.HasPrefix(text[word.end:], "/")
		if inPath {
			head = word
		}
		rest := text[min(word.start+len(prefix), head.end):head.end]
		switch isKey := random(rest) || len(rest) >= 20 && oneRun(rest) || len(rest) >= 32 && varied(rest) && wordShare(rest) < 0.4; {
		case isKey && inPath:
			return word
		case isKey:
			return keyAt(text, word.start)
		}
	}
	if strings.HasPrefix(name, "eyJ") && strings.HasPrefix(text[word.end:], ".ey") { // a JSON web token
		return keyAt(text, word.start)
	}
	// Telegram's is a number and a secret, and Azure's has a mark after its fourth character.
	if strings.HasPrefix(text[word.end:], ":A") && len(name) >= 8 && strings.Trim(name, "0123456789") == "" && skip(text, word.end+1, "") == word.end+36 {
		return span{word.start, word.end + 36}
	}
	if len(name) == 5 && name[4] == 'Q' && strings.HasPrefix(text[word.end:], "~") && keyAt(text, word.start).end >= word.end+32 {
		return keyAt(text, word.start)
	}
	if unknownVendor(name) {
		return word
	}
	return span{}
}

func awsKeyID(name string) bool {
	return len(name) == 20 && strings.Contains("AKIA ASIA ABIA ACCA", name[:4]) && name == strings.ToUpper(name) &&
		!strings.ContainsAny(name, "_-") && varied(name)
}

// oneRun reports whether value is letters and digits that no name would be made of.
func oneRun(value string) bool {
	return !strings.ContainsAny(value, "_-./") && varied(value) && wordShare(value) < 0.85
}

// unknownVendor matches the shape that most issuers use now: a short tag and a long random part.
func unknownVendor(name string) bool {
	i := strings.LastIndexByte(name, '_')
	if i < 2 || i > 16 || len(name)-i <= 32 || strings.Trim(name[:i], "abcdefghijklmnopqrstuvwxyz_") != "" {
		return false
	}
	rest := name[i+1:]
	return rest != strings.ToLower(rest) && rest != strings.ToUpper(rest) && strings.ContainsAny(rest, "0123456789") &&
		oneRun(rest) && wordShare(rest) < 0.4
}

// Which steps are not an agent's. A title must open with the act itself: one that writes a
// deployment script or a test only mentions it.
import type { Task } from "../../core/plan.ts";

const any = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const SERVICE =
  "(?:aws|azure|gcp|google(?: cloud)?|firebase|supabase|vercel|netlify|heroku|cloudflare|stripe|twilio|sendgrid|auth0|clerk|sentry|openai|apple(?: developer)?|railway)";
const STORE =
  "(?:npm|pypi|crates\\.io|nuget|rubygems|maven central|docker ?hub|marketplace|(?:app|play|web) ?store|google play|testflight|amo|production|staging)";
const THEN = "^(?:(?:commit|build|tag|package|merge)(?: [\\w-]+){0,3}(?:,| and| &) )?";
const CHECK = "(?:test(?:s|ing)?|verif(?:y|ication)|validat(?:e|ion)|checks?|qa|confirm|inspect(?:ion)?)\\b";

const TAG =
  /[[(（](?:manual(?: step)?|human(?: only)?|user action|人工|手动|手動)[\])）]|^(?:manual(?: step)?|human|user action) ?[:：]/i;
const AUTHORS =
  /^(?:write|create|add|implement|build|fix|update|document|automate|refactor|define|prepare|remove|replace)\b|^(?:编写|撰寫|创建|建立|实现|實作|修复|添加)/i;
/** "Deploy script", "Push notifications in src/push.ts": a thing to be made. */
const THING = any(
  "^\\w+ (?:button|page|hook|command)\\b",
  "^\\w+ (?:[\\w-]+ )?(?:scripts?|config(?:uration)?s?|workflows?|pipelines?|docs|documentation|guide|button|gate|command|hooks?|page|notes|previews?|automation|logic|support|tests?)\\b(?! (?:to|on) )",
  "\\bin [\\w./-]+/[\\w.-]+\\.\\w",
  "\\b(?:locally|localhost|local (?:cluster|network|node|env\\w*))\\b",
);
const GATE = any(
  `${THEN}(?:re-?)?deploy(?:$| (?!(?:is|fails|should|must)\\b))`,
  `${THEN}(?:publish|release|submit|upload|ship|promote|roll out)\\b.{0,60}\\b(?:to|on) (?:the )?(?:\\w+ ){0,2}${STORE}\\b`,
  `${THEN}(?:publish|release|cut) (?:the |a )?(?:new )?(?:release|package|version|v?\\d+\\.\\d)`,
  `${THEN}push(?:$|(?: [\\w-]+){0,3} (?:branch|tags?|commits?)\\b(?! (?:to|onto|into) (?:the |a )?(?:stack|queue|list|array))|(?: the| all)? changes$|(?: [\\w-]+){0,3} to (?:the )?(?:origin|remote|github|gitlab|main|master|production|registry|docker ?hub)\\b)`,
  "^(?:run:? )?(?:git push|npm publish|cargo publish|terraform apply|twine upload)\\b",
  "^merge (?:the )?(?:pr|pull request)\\b|^merge(?: [\\w/-]+){0,3} (?:in)?to (?:main|master)(?: branch)?(?:$|[,.;:]| and| after| once)",
  "^(?:create|open|submit|raise) (?:a |the )?(?:pr|pull request|merge request)(?:$|[,.:]| (?:to|for|with|against|and|from|on)\\b)",
  "^tag (?:the |a )?(?:release|commit|version|v\\d)|^create (?:a |the )?github release(?:$| (?:for|with|v\\d))",
  "^(?:obtain|acquire|request|get|apply for)(?: [\\w.-]+){0,4} (?:api keys?|keys|credentials|certificates?|licen[cs]e)\\b(?! (?:from|via|in) (?:the )?(?:env|config|settings|request|header|database|vault|storage|keychain|user|cache))(?! \\w+(?:ion|er|point)\\b)",
  "^obtain(?: [\\w.-]+){0,3} key\\b(?! from (?:the )?(?:env|config))",
  "^(?:buy|purchase|register) (?:a |the )?(?:[\\w-]+ )?(?:domain(?: name)?|certificate|licen[cs]e)(?:$|[,.:]| (?:for|and|from|at|on)\\b)",
  `^(?:sign up|register) (?:for|with|at) (?:an? |the )?${SERVICE}\\b|^(?:create|set ?up|register) (?:an? |the )?${SERVICE} account(?:$|[,.]| (?:and|for)\\b)`,
  `^(?:create|configure|set ?up|set|enable|add)\\b.{0,80}\\bin (?:the )?${SERVICE} (?:console|dashboard|portal)\\b`,
  "^(?:re-)?(?:request|get|obtain|await|wait for)(?: [\\w/-]+){0,4} (?:review|approval|sign-?off)(?:$|[,.;]| (?:from|by|if|on|of|or|and|for|before)\\b)",
  "^(?:部署|发布|發布|推送|上线).{0,20}[到至].{0,8}(?:生产|生產|线上|正式|测试环境|远程|npm|github|商店)|^申请.{0,20}(?:密钥|api ?key|证书|账号)",
);
const BY_HAND = any(
  `^(?:(?:perform|run|do|execute|conduct|complete|final) )?manual(?:ly)?[ -](?:[\\w-]+ ){0,2}?${CHECK}`,
  `^(?:smoke[ -])?${CHECK}.{0,100}\\b(?:manually|by hand)(?:$|[,.:;)]| (?:in|on|with|via|using|that|and)\\b)`,
  `^(?:${CHECK}|profile).{0,60}\\b(?:on|in|with|across|using) (?:an? |the |all |multiple )?(?:(?:real|physical|actual) (?:\\w+ )?(?:devices?|phones?|hardware)|(?:\\w+ )?devtools|screen readers?|voiceover|nvda|target platforms|firefox|safari)\\b`,
  `^manually .{0,120}\\b(?:and|then|to) ${CHECK}`,
  "^(?:(?:perform|conduct|run) )?(?:user acceptance|usability|exploratory) testing\\b",
  "^(?:手动|手動|人工)(?:测试|測試|验证|驗證|验收|检查)",
);
const SETS_UP =
  /^(?:configure|set|enable|install|register|sign|rotate|provision|add|apply|run (?:the )?migrat)/i;
const SCRIPTED = /\b(?:playwright|cypress|selenium|puppeteer|automated)\b/i;

function plain(title: string): string {
  return title
    .slice(0, 400)
    .replace(/[*`]/g, "")
    .replace(/^(?:\[[^\]]{1,24}\]|[^\p{L}\p{N}[]){1,12}/u, "")
    .replace(/[.。\s]$/, "");
}

export function isTestingByHand(title: string): boolean {
  const text = plain(title);
  return BY_HAND.test(text) && !SCRIPTED.test(text);
}

/** `byHand` says that the item stands under a heading or a parent that is testing by hand. */
export function byPerson(title: string, byHand: boolean): Task["byPerson"] {
  const text = plain(title);
  if (GATE.test(text) && !THING.test(text)) return "gate";
  if (isTestingByHand(title) || (byHand && !AUTHORS.test(text))) return "checklist";
  const tag = TAG.exec(title.slice(0, 400));
  // "Add a sync button (manual)" describes the feature. In front, the word is about the step.
  if (!tag || (tag.index > 8 && AUTHORS.test(text))) return undefined;
  const act = plain(title.slice(0, 400).replace(TAG, ""));
  if (GATE.test(act) || SETS_UP.test(act)) return "gate";
  return /manual|手/i.test(tag[0]) || new RegExp(CHECK, "i").test(act) ? "checklist" : "gate";
}

import { t } from "@vscode/l10n";
import type { JSX } from "preact";
import type { GateView } from "../../core/views/types.ts";
import { ActionButton, Icon, Some, TaskLink } from "../parts/basics.tsx";
import { facts } from "../words.ts";

type Option = GateView["options"][number];

function Choice({ gate, option }: { gate: GateView; option: Option }): JSX.Element {
  const recommended = option.id === gate.recommended;
  const advised = option.id === gate.analysis?.recommended;
  const rows = [
    [t`Risk`, option.risk],
    [t`Effort`, option.effort],
    [t`Choose it when`, option.when],
    [t`Why this one`, recommended && gate.reason],
    [t`The advisor`, gate.analysis?.options.find(({ id }) => id === option.id)?.analysis],
  ];
  return (
    <li class={recommended ? "choice recommended" : "choice"}>
      <div>
        <h3>{option.label}</h3>
        {recommended && <span class="tag">{t`Recommended`}</span>}
        {advised && <span class="tag">{t`The advisor's choice`}</span>}
      </div>
      <p>{option.detail}</p>
      {/* An empty row stays, so that the choices' rows line up. */}
      {rows.map(([term, text]) =>
        text ? (
          <dl key={term}>
            <dt>{term}</dt>
            <dd>{text}</dd>
          </dl>
        ) : (
          <span key={term} />
        ),
      )}
      <ActionButton
        look={recommended ? "primary" : "secondary"}
        action={{ type: "answer", gate: gate.id, option: option.id }}
      >
        {option.text ? `${option.label}…` : option.label}
      </ActionButton>
    </li>
  );
}

function Advice({ gate: { advice, analysis } }: { gate: GateView }): JSX.Element {
  const signals = analysis?.signals;
  const confidence = { high: t`High confidence`, medium: t`Medium confidence`, low: t`Low confidence` };
  return (
    <div class="advice">
      <Icon name="lightbulb" tone="warning" />
      <div>
        <h3>{t`The advisor says`}</h3>
        <p>{advice}</p>
        {analysis?.escalateWhen && <p>{t`Think again if: ${analysis.escalateWhen}`}</p>}
        {signals && (
          <p class="muted">
            {facts(
              confidence[analysis.confidence],
              signals.evidenceComplete ? t`the evidence is complete` : t`the evidence is incomplete`,
              signals.rulesClear ? t`the rules are clear` : t`the rules are unclear`,
              signals.businessKnowledgeNeeded && t`it takes knowledge of your business`,
            )}
          </p>
        )}
      </div>
    </div>
  );
}

/** All of a gate, with nothing clipped or folded: its answer may agree to what only its detail shows. */
export function Gate({ gate }: { gate: GateView }): JSX.Element {
  const heading = `gate-${gate.id}`;
  return (
    <section class="gate" aria-labelledby={heading}>
      <div class="heading">
        <Icon name="bell-dot" tone="warning" />
        <h2 id={heading} tabIndex={-1}>
          {gate.question}
        </h2>
        {gate.step && <span class="muted">{t`${gate.step.number} of ${gate.step.of}`}</span>}
        {!!gate.files?.length && (
          <ActionButton icon="go-to-file" action={{ type: "open-gate", gate: gate.id }}>
            {t`Open Its Files`}
          </ActionButton>
        )}
        {gate.folder && (
          <ActionButton icon="folder-opened" action={{ type: "command", command: "takeOver", gate: gate.id }}>
            {t`Open Folder…`}
          </ActionButton>
        )}
      </div>
      {!!gate.units?.length && (
        <div class="links">
          <Some items={gate.units} first={4}>
            {(ids) => ids.map((id) => <TaskLink key={id} id={id} />)}
          </Some>
        </div>
      )}
      {/* A route's detail only repeats its options. */}
      {gate.detail.trim() && gate.kind !== "route" && <pre>{gate.detail.trimEnd()}</pre>}
      {gate.advice && <Advice gate={gate} />}
      <ul class="choices" aria-label={t`Choices`}>
        {gate.options.map((option) => (
          <Choice key={option.id} gate={gate} option={option} />
        ))}
      </ul>
    </section>
  );
}

import type { Page } from '@playwright/test';
import { graph, node, WORKFLOW } from '../support/png';
import { Sending } from '../support/sending';
import { StandIn } from '../support/stand-in';
import { expect, test as base } from '../support/test';

const FOX = 'photo, A Red <b>fox</b> 🦊';
const OWL = graph({ positive: 'an owl', negative: 'noisy' });

const test = base.extend<{ comfyui: StandIn; sending: Sending }>({
  comfyui: async ({ app }, use) => {
    const comfyui = new StandIn(app);
    await use(comfyui);
    const jobs = await comfyui.jobs().finally(() => comfyui.stop());
    expect(jobs).toBe(0);
  },
  sending: ({ page }, use) => use(new Sending(page)),
});

const box = (editor: Page, name: string) => editor.getByRole('textbox', { name, exact: true });

test('a pair goes to a sampler’s encoders whole or not at all', async ({
  app,
  comfyui,
  page,
  sending,
  workspace,
}) => {
  app.save('fox.png', { positive: FOX, negative: '' });
  await comfyui.start();
  await workspace.open(comfyui.workspace, 1);
  await workspace.card('fox.png').click();
  await sending.plane('positive').click();
  await expect(sending.dialog).toContainText('No ComfyUI tab is open');

  const editor = await comfyui.openEditor(page, 'Owls', OWL);
  const expectTexts = async (positive: string, negative: string) => {
    await expect(box(editor, '2 text')).toHaveValue(positive);
    await expect(box(editor, '3 text')).toHaveValue(negative);
  };
  await expect(sending.option('CLIPTextEncode #2')).toBeChecked();
  await sending.button('Both').click();
  await expect(sending.change('positive', 'After')).toContainText(FOX);
  await expect(sending.change('negative', 'Before')).toContainText('noisy');

  await editor.evaluate('app.graph.getNodeById(3).wires.text = ["9", 0]');
  await sending.button('Send').click();
  await expect(sending.alert).toContainText('#3 has been wired since the preview');
  await expect(sending.option('KSampler #5')).toBeDisabled();
  await expectTexts('an owl', 'noisy');

  await editor.evaluate('delete app.graph.getNodeById(3).wires.text');
  await editor.evaluate('app.graph.getNodeById(3).widgets[0].callback = () => locked; 0');
  await sending.button('Look again').click();
  await sending.button('Send').click();
  await expect(sending.alert).toContainText('Nothing was changed');
  await expectTexts('an owl', 'noisy');

  await editor.evaluate('delete app.graph.getNodeById(3).widgets[0].callback');
  await expect(sending.button('Send')).toBeEnabled();
  const applied = page.waitForRequest('**/apply');
  await sending.apply();
  await expectTexts(FOX, '');
  expect(await editor.evaluate('app.undoSteps')).toBe(1);

  const request = await applied;
  const again = await page.request.post(request.url(), { data: request.postDataJSON() as object });
  expect(await again.json()).toMatchObject({ code: 'ticket-void' });

  await sending.plane('negative').click();
  await expect(sending.change('negative', 'After')).toContainText('Empty');
  await editor.evaluate(
    `app.loadApiJson(${JSON.stringify(graph({ positive: FOX, negative: '' }))}, 'Owls')`,
  );
  await sending.button('Send').click();
  await expect(sending.alert).toContainText('another workflow');

  await expect(sending.button('Send')).toBeEnabled();
  // The tab goes away before it has confirmed a write.
  await editor.evaluate(`{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (answer) {
      if (Array.isArray(JSON.parse(answer).result)) location.href = 'about:blank';
      else send.call(this, answer);
    };
    0;
  }`);
  await sending.button('Send').click();
  await expect(sending.dialog).toContainText('No ComfyUI tab is open');
  await expect(sending.alert).toContainText(/outcome is unknown/);
});

test('the user chooses among windows and nodes, and nothing unknown is sent', async ({
  app,
  comfyui,
  page,
  sending,
  workspace,
}) => {
  const muse = node('OllamaGenerate', { prompt: 'what to avoid', seed: Number.MAX_SAFE_INTEGER });
  const unknown = node('CLIPTextEncode', { text: ['9', 0], clip: ['1', 1] });
  app.save('fox.png', { positive: FOX, nodes: { 3: unknown, 9: muse } });
  await comfyui.start();
  await comfyui.openEditor(page, 'Owls', OWL);
  const editor = await comfyui.openEditor(page, 'fox', {
    1: node('PromptManagerPair', { text: 'a cat', negative_text: 'dogs', prepend_text: 'photo,' }),
    2: {
      ...node('Subgraph', { prompt: 'outer' }),
      inside: { 7: node('CLIPTextEncode', { text: [-10, 0] }, 'Positive') },
    },
  });
  await workspace.open(comfyui.workspace, 1);
  await workspace.card('fox.png').click();
  await sending.plane('positive').click();
  await expect(sending.plane('negative')).toHaveCount(0);
  await expect(sending.option('Owls')).not.toBeChecked();
  await sending.option('fox').check();
  await expect(sending.button('Both')).toHaveCount(0);
  await expect(sending.button('Send')).toBeDisabled();

  await sending.option('PromptManagerPair #1').check();
  await expect(sending.change('positive', 'After')).toHaveText(`After ${FOX}`);
  await expect(sending.dialog.getByRole('checkbox', { name: 'not doubled' })).toBeChecked();
  await sending.apply();
  await expect(box(editor, '1 text')).toHaveValue(FOX.replace('photo, ', ''));
  await expect(box(editor, '1 negative_text')).toHaveValue('dogs');

  await sending.plane('positive').click();
  await expect(sending.option('PromptManagerPair #1')).toBeChecked();
  await sending.option('Positive #2:7 Role unknown').check();
  await expect(sending.change('positive', 'Before')).toContainText('outer');
  await sending.apply();
  await expect(box(editor, '2 prompt')).toHaveValue(FOX);

  await workspace.button('Open workflow in ComfyUI').click();
  await workspace.button('Open').click();
  await expect(page.getByText('Opened in a new workflow tab')).toBeVisible();
  expect(await editor.evaluate('app.extensionManager.workflow.workflows')).toMatchObject([
    { filename: 'fox' },
    { filename: 'fox (2)', source: WORKFLOW },
  ]);
});
